"""What `rngc run` and `rngc status` print, and their exit codes."""

import json
import os
import pty
import subprocess
import sys
from contextlib import suppress

import pytest

from rngc_io.flights.account import Account
from rngc_io.lock import lock
from rngc_jobs.cli.run import show
from rngc_jobs.pipeline.assemble import Headline
from rngc_jobs.pipeline.outcome import Outcome
from rngc_jobs.pipeline.survey import Survey
from tests.parts.flights import QUICK_ENVIRONMENT, flights, write
from tests.parts.processes import BIN, finish, rngc, started

HEAVY = {"numpy", "pandas", "pyarrow", "numba", "dask", "distributed", "pydantic", "fsspec", "rich"}


def imported_by(*arguments):
    """The packages that the command's own process loads."""
    code = (
        "import atexit, sys; from rngc_jobs.cli.app import main\n"
        "atexit.register(lambda: print(*sys.modules)); main()"
    )
    with started(sys.executable, "-c", code, *arguments, stdout=-1, env=QUICK_ENVIRONMENT) as run:
        result = finish(run)
    assert result.returncode == 0
    return set(result.stdout.splitlines()[-1].split())


def test_help_loads_nothing_heavy_and_lists_every_command():
    assert not imported_by("--help") & HEAVY
    listed = [
        line.split()[0] for line in rngc("--help").stdout.split("Commands:\n")[1].splitlines()
    ]
    assert " ".join(listed) == (
        "demo run ingest fetch status remove report "
        "airlines explain flights aircraft compare buffers retime replay export infer validate"
    )


def test_the_client_loads_no_kernels_and_on_an_idle_night_no_dask(tmp_path):
    command = [
        "run",
        write(tmp_path / "may.parquet", flights("2006-05")),
        "--out",
        tmp_path / "out",
    ]
    assert imported_by(*command) & {"distributed", "numba", "pandas"} == {"distributed"}
    assert not imported_by(*command) & {"distributed", "numba", "pandas"}


def test_results_go_to_stdout_json_lines_to_stderr_and_a_bad_month_to_the_exit_code(tmp_path):
    source, out = tmp_path / "in", tmp_path / "out"
    write(source / "2006-05.parquet", flights("2006-05", 20))
    (source / "2006-06.csv").write_text("")
    result = rngc("run", source, "--out", out, "--log-format", "json", env=QUICK_ENVIRONMENT)
    assert result.returncode == 2
    for text in ("incomplete with 20 days", "6,240 rows read", "control links", "Who spreads the"):
        assert text in result.stdout
    lines = [json.loads(line) for line in result.stderr.splitlines()]
    events = [(line.get("event"), line.get("month")) for line in lines]
    assert {("computing", "2006-05"), ("published", "2006-05"), ("failed", "2006-06")} <= set(
        events
    )
    assert lines[-1]["level"] == "error"
    assert "2006-06.csv" in lines[-1]["message"]

    may, june = rngc("status", out).stdout.splitlines()
    assert may == "2006-05  done     6,240 flights, 4 strata; incomplete, with 20 days"
    assert june.startswith("2006-06  failed   Cannot read")
    months = json.loads(rngc("status", out, "--json").stdout)["months"]
    assert [(m["state"], m["complete"]) for m in months] == [("done", False), ("failed", None)]

    result = rngc(
        "run", source / "2006-05.parquet", "--out", out, "--seed", 1, env=QUICK_ENVIRONMENT
    )
    assert result.returncode == 0
    assert "2006-05 is out of date" in result.stdout
    assert "--force" in result.stdout


def test_a_terminal_gets_a_bar_while_a_pipe_gets_the_results(tmp_path):
    file = write(tmp_path / "may.parquet", flights("2006-05"))
    screen, terminal = pty.openpty()
    command = [BIN / "rngc", "run", file, "--out", tmp_path / "out"]
    environment = QUICK_ENVIRONMENT | {"TERM": "xterm"}
    with started(*command, stdout=subprocess.PIPE, stderr=terminal, env=environment) as process:
        os.close(terminal)
        shown = b""
        with suppress(OSError), os.fdopen(screen, "rb", buffering=0) as output:
            while chunk := output.read(4096):
                shown += chunk
        assert "Who spreads the most delay" in finish(process).stdout
    # A bar is drawn when it is added. Its later frames depend on how long the work takes.
    assert b"Reading" in shown and b"0/1" in shown and b"Who spreads the most delay" not in shown


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["absent\x1b.csv"], r"absent\x1b.csv: no such file"),
        (["may.parquet", "--preset", "best"], "preset"),
        (["may.parquet", "--workers", "0"], "workers"),
        (["may.parquet", "--config", "absent.toml"], "absent.toml"),
        (["may.parquet", "--scheduler", "smoke://127.0.0.1:1"], "smoke"),
        (["may.parquet", "--performance-report", "absent/dask.html"], "absent/dask.html"),
    ],
)
def test_a_mistake_gets_exit_code_2_and_no_traceback(tmp_path, options, cause):
    write(tmp_path / "may.parquet", flights("2006-05", 1))
    result = rngc("run", *options, "--out", "out", cwd=tmp_path)
    assert result.returncode == 2
    assert cause in result.stderr
    assert "Traceback" not in result.stderr
    assert not (tmp_path / "out").exists()


def test_a_held_output_gets_exit_code_1_and_the_holder(tmp_path):
    file = write(tmp_path / "may.parquet", flights("2006-05", 1))
    with lock(tmp_path / "out"):
        result = rngc("run", file, "--out", tmp_path / "out")
    assert result.returncode == 1
    assert f"process {os.getpid()} on" in result.stderr


def test_status_of_no_folder_is_a_mistake(tmp_path):
    result = rngc("status", tmp_path / "absent")
    assert result.returncode == 2
    assert "no folder" in result.stderr


def test_json_tells_each_month_even_when_one_fails_and_remove_takes_one_out(tmp_path):
    source, out = tmp_path / "in", tmp_path / "out"
    write(source / "2006-05.parquet", flights("2006-05", 8))
    (source / "2006-06.csv").write_text("")
    result = rngc("run", source, "--out", out, "--json", env=QUICK_ENVIRONMENT)
    summary = json.loads(result.stdout)
    may, june = summary["months"]
    assert (may["state"], may["rows_used"], may["nodes"]) == ("published", 2496, 6)
    assert (result.returncode, june["state"], june["reason"]) == (2, "failed", summary["error"])

    options = ["--month", "2006-05..2006-05", "--force", "--dry-run"]
    assert (
        "2006-05 would be published (forced)" in rngc("run", source, "--out", out, *options).stdout
    )
    assert rngc("remove", out, "--month", "2006-05").returncode == 0
    assert not list(out.rglob("*.parquet"))


def test_one_of_a_thing_is_told_in_the_singular(capsys):
    survey = Survey(fingerprint="", account=Account(), days=1, complete=False, airlines={})
    show(Outcome("2006-05", "published", "new", survey, Headline(2, 1, 1, [], 1, 1, 1, [])))
    said = capsys.readouterr().out
    assert "with 1 day." in said and "1 link among 2 airports, 1 control link (" in said
    assert "1 links" not in said and "1 control links" not in said


@pytest.mark.parametrize(("control_links", "warnings"), [(25, 0), (26, 1)])
def test_a_summary_warns_when_the_control_finds_over_a_quarter(capsys, control_links, warnings):
    survey = Survey(fingerprint="", account=Account(), days=31, complete=True, airlines={})
    show(
        Outcome(
            "2006-05", "published", "new", survey, Headline(9, 100, control_links, [], 0, 0, 0, [])
        )
    )
    assert capsys.readouterr().out.count("Read with care") == warnings
