"""The command on its own cluster, and on a scheduler and workers that are started apart."""

import json
import signal
import sys
import threading
from contextlib import ExitStack
from ipaddress import ip_address

import psutil
import pytest
from distributed import Client, LocalCluster, Security, get_task_stream, get_worker

from rngc_io.lock import holder
from rngc_jobs.cluster.local import default_workers
from rngc_jobs.cluster.watch import Watch
from rngc_jobs.model import month as model_month
from rngc_jobs.pipeline.run import run as run_in_python
from tests.parts import processes
from tests.parts.flights import QUICK, QUICK_ENVIRONMENT, flights, rows, snapshot, write
from tests.parts.processes import finish, living, read_until, rngc, start_rngc, until
from tests.parts.s3 import KEY, SECRET

# Enough work that a run is still busy when a test disturbs it.
SLOW_ENVIRONMENT = {"RNGC_RANDOM_NETWORKS": "100000"}


@pytest.fixture(scope="module")
def may(tmp_path_factory):
    return write(tmp_path_factory.mktemp("in") / "may.parquet", flights("2006-05"))


@pytest.fixture(scope="module")
def expected(may, tmp_path_factory):
    """The rows of one local worker."""
    out = tmp_path_factory.mktemp("expected")
    absent = {"DASK_TEMPORARY_DIRECTORY": str(out.parent / "not" / "there")}
    assert run(may, out, "--workers", 1, env=absent).returncode == 0
    found = rows(out)
    assert len(found["edges"]) >= 4
    return found


@pytest.fixture(scope="module")
def cluster():
    with processes.scheduler() as scheduler, processes.worker(scheduler.address, threads=2):
        yield scheduler


def run(source, out, *options, env=None, **more):
    return rngc("run", source, "--out", out, *options, env=QUICK_ENVIRONMENT | (env or {}), **more)


def assert_fails(result, message, out):
    assert result.returncode == 1
    assert message in result.stderr
    assert "Traceback" not in result.stderr
    assert not (out / "runs").exists()
    assert holder(out) is None


def test_two_workers_give_the_rows_of_one_and_listen_on_loopback_only(may, expected, tmp_path):
    with start_rngc(
        "run", may, "--out", tmp_path, "--workers", 2, env=QUICK_ENVIRONMENT
    ) as process:
        read_until(process, "computing")
        family = [psutil.Process(process.pid), *processes.descendants(process)]
        workers = processes.local_workers(process)
        sockets = [each for member in family for each in member.net_connections()]
        assert finish(process).returncode == 0
    assert len(workers) == 2
    assert sockets
    assert all(ip_address(each.laddr.ip).is_loopback for each in sockets)
    until(lambda: not living(family))
    assert rows(tmp_path) == expected


def test_a_lone_small_file_needs_no_worker_process(may, expected, tmp_path):
    env = QUICK_ENVIRONMENT | {"RNGC_WORKERS": ""}
    with start_rngc("run", may, "--out", tmp_path, env=env) as process:
        read_until(process, "computing")
        (host,) = processes.descendants(process)
        sockets = host.net_connections()
        assert finish(process).returncode == 0
    assert sockets and all(ip_address(each.laddr.ip).is_loopback for each in sockets)
    until(lambda: not living([host]))
    assert rows(tmp_path) == expected


def test_a_separate_scheduler_and_worker_give_the_same_rows(may, expected, cluster, tmp_path):
    report = tmp_path / "dask.html"
    result = run(may, tmp_path, "--scheduler", cluster.address, "--performance-report", report)
    assert result.returncode == 0, result.stderr
    assert rows(tmp_path) == expected
    assert "Dask Performance Report" in report.read_text()


def test_a_scheduler_file_and_tls_from_dask_settings_work(may, expected, tmp_path):
    keys = Security.temporary()
    (tmp_path / "cert.pem").write_text(keys.tls_ca_file)
    (tmp_path / "key.pem").write_text(keys.tls_client_key)
    files = {"CA_FILE": "cert.pem"}
    for role in ("SCHEDULER", "WORKER", "CLIENT"):
        files |= {f"{role}__CERT": "cert.pem", f"{role}__KEY": "key.pem"}
    tls = {f"DASK_DISTRIBUTED__COMM__TLS__{k}": str(tmp_path / file) for k, file in files.items()}
    tls["DASK_DISTRIBUTED__COMM__REQUIRE_ENCRYPTION"] = "True"
    file, out = tmp_path / "scheduler.json", tmp_path / "out"
    with (
        processes.scheduler("--scheduler-file", file, protocol="tls", env=tls) as scheduler,
        processes.worker(scheduler.address, env=tls),
    ):
        refused = run(may, out, "--scheduler", scheduler.address, "--deadline", 2)
        result = run(may, out, "--scheduler-file", file, env=tls)
    assert refused.returncode != 0
    assert "TLS" in refused.stderr
    assert "Traceback" not in refused.stderr
    assert result.returncode == 0, result.stderr
    assert rows(out) == expected
    # The same settings must not break a local cluster.
    assert run(may, tmp_path / "local", "--workers", 1, env=tls).returncode == 0
    assert run(may, tmp_path / "threads", env=tls | {"RNGC_WORKERS": ""}).returncode == 0


def test_a_worker_needs_no_folder_of_the_client_only_the_input(expected, s3, tmp_path):
    if not processes.can_mount(tmp_path):
        pytest.skip("hiding a folder from a process needs Linux's mount namespaces")
    private = write(tmp_path / "may.parquet", flights("2006-05"))
    public, out = write(f"{s3.folder()}/may.parquet", flights("2006-05")), tmp_path / "out"
    with processes.scheduler() as scheduler, processes.worker(scheduler.address, hidden=tmp_path):
        refused = run(private, out, "--scheduler", scheduler.address)
        assert_fails(refused, f"cannot reach {private}", out)
        assert run(public, out, "--scheduler", scheduler.address).returncode == 0
    assert rows(out) == expected


def test_input_lake_and_output_on_s3_leak_no_credential(expected, s3, tmp_path):
    folder, page = s3.folder(), tmp_path / "report.html"
    raw, lake, out = (
        write(f"{folder}/raw/may.parquet", flights("2006-05")),
        f"{folder}/lake",
        f"{folder}/out",
    )
    results = [
        rngc("ingest", raw, "--lake", lake),
        run(lake, out, "--log-format", "json"),
        run(lake, out),
        rngc("status", out, "--json"),
        rngc("report", out, "--to", page),
        run(lake, f"s3://{KEY}:{SECRET}@flights/out"),
    ]
    assert [result.returncode for result in results] == [0, 0, 0, 0, 0, 2]
    assert "Nothing to do" in results[2].stdout
    assert json.loads(results[3].stdout)["months"][0]["state"] == "done"
    assert rows(out) == expected
    said = [*(r.stdout + r.stderr for r in results), page.read_text(), str(snapshot(folder))]
    assert not [text for text in said if KEY in text or SECRET in text]


def test_no_scheduler_is_an_error_within_the_deadline(may, tmp_path):
    address = f"tcp://{processes.LOOPBACK}:{processes.free_ports(1)[0]}"
    result = run(may, tmp_path, "--scheduler", address, "--deadline", 1)
    assert_fails(result, f"No scheduler answers at {address}", tmp_path)
    result = run(may, tmp_path, "--scheduler-file", tmp_path / "absent.json", "--deadline", 1)
    assert_fails(result, "No scheduler has written", tmp_path)


def test_no_workers_and_workers_of_another_version_are_errors(may, tmp_path):
    (tmp_path / "rngc-0.0.1.dist-info").mkdir()
    (tmp_path / "rngc-0.0.1.dist-info" / "METADATA").write_text("Name: rngc\nVersion: 0.0.1\n")
    with processes.scheduler() as scheduler:
        result = run(may, tmp_path, "--scheduler", scheduler.address, "--deadline", 3)
        assert_fails(result, "has had no workers for 3 s", tmp_path)
        with processes.worker(scheduler.address, env={"PYTHONPATH": str(tmp_path)}):
            result = run(may, tmp_path, "--scheduler", scheduler.address)
        assert_fails(result, "has rngc 0.0.1, and this client has", tmp_path)


@pytest.mark.parametrize(
    ("victim", "blow", "message"),
    [
        ("scheduler", signal.SIGKILL, "Lost the scheduler"),
        ("scheduler", signal.SIGSTOP, "Lost the scheduler"),
        ("worker", signal.SIGKILL, "has had no workers"),
    ],
)
def test_a_cluster_that_is_lost_in_mid_run_is_an_error(may, tmp_path, victim, blow, message):
    with ExitStack() as stack:
        scheduler = stack.enter_context(processes.scheduler())
        worker = stack.enter_context(processes.worker(scheduler.address))
        with Client(scheduler.address, set_as_default=False) as client:
            client.wait_for_workers(1)
        options = ["--out", tmp_path, "--scheduler", scheduler.address, "--deadline", 5]
        process = stack.enter_context(start_rngc("run", may, *options, env=SLOW_ENVIRONMENT))
        read_until(process, "computing")
        (worker if victim == "worker" else scheduler.process).send_signal(blow)
        assert_fails(finish(process), message, tmp_path)


@pytest.mark.parametrize("blow", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_run_leaves_no_process_behind(may, tmp_path, blow):
    with start_rngc("run", may, "--out", tmp_path, "--workers", 2, env=SLOW_ENVIRONMENT) as process:
        read_until(process, "computing")
        family, workers = processes.descendants(process), processes.local_workers(process)
        process.send_signal(blow)
        process.wait()
        until(lambda: not living(family))
        if blow != signal.SIGKILL:
            assert_fails(finish(process), f"Stopped by {blow.name}", tmp_path)
    assert len(workers) == 2


def test_a_stopped_run_cancels_its_tasks_and_no_others(may, cluster, tmp_path):
    options = ["--out", tmp_path, "--scheduler", cluster.address]
    with (
        Client(cluster.address, set_as_default=False) as neighbour,
        start_rngc("run", may, *options, env=SLOW_ENVIRONMENT) as process,
    ):
        theirs = neighbour.submit(abs, -1, key="theirs")
        read_until(process, "computing")
        process.terminate()
        assert_fails(finish(process), "Stopped by SIGTERM", tmp_path)
        keys = lambda dask_scheduler: list(dask_scheduler.tasks)  # noqa: E731
        until(lambda: list(neighbour.run_on_scheduler(keys)) == ["theirs"])
        assert theirs.result() == 1


def test_a_worker_that_is_paused_for_memory_fails_the_run_at_the_deadline(may, tmp_path):
    env = {"DASK_DISTRIBUTED__WORKER__MEMORY__PAUSE": "0.00001"}
    with processes.scheduler() as scheduler, processes.worker(scheduler.address, env=env):
        with Client(scheduler.address, set_as_default=False) as client:
            until(lambda: "paused" in str(client.scheduler_info()["workers"]))
        result = run(may, tmp_path, "--scheduler", scheduler.address, "--deadline", 3)
    assert_fails(result, "for lack of memory, and nothing has run for 3 s", tmp_path)


def test_an_adaptive_cluster_grows_for_a_backfill(tmp_path, monkeypatch):
    builders, build_month, two_build = set(), model_month.build_month, threading.Event()

    def build_beside_another_worker(*arguments):
        """These months are so small that one worker could end them all before a second starts."""
        builders.add(get_worker().address)
        if len(builders) > 1 or not two_build.wait(60):
            two_build.set()
        return build_month(*arguments)

    monkeypatch.setattr(model_month, "build_month", build_beside_another_worker)
    for month in range(1, 13):
        write(tmp_path / "in" / f"{month}.parquet", flights(f"2006-{month:02}", 7))
    on_loopback = {"host": processes.LOOPBACK, "dashboard_address": f"{processes.LOOPBACK}:0"}
    with (
        LocalCluster(
            0, threads_per_worker=1, processes=False, protocol="tcp://", **on_loopback
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
        get_task_stream(client) as stream,
    ):
        cluster.adapt(minimum=0, maximum=3, interval="100ms", target_duration="500ms")
        outcomes = run_in_python(tmp_path / "in", tmp_path / "out", QUICK, client=client)
    assert [outcome.state for outcome in outcomes] == ["published"] * 12
    assert len({task["worker"] for task in stream.data if "whole_month" in task["key"]}) > 1


def test_a_frozen_worker_does_not_hold_up_the_check_of_a_new_one():
    with ExitStack() as stack:
        scheduler = stack.enter_context(processes.scheduler())
        frozen = stack.enter_context(processes.worker(scheduler.address))
        client = stack.enter_context(Client(scheduler.address, set_as_default=False))
        client.wait_for_workers(1)
        (silent,) = client.nthreads()
        frozen.send_signal(signal.SIGSTOP)
        stack.enter_context(processes.worker(scheduler.address))
        client.wait_for_workers(2)
        (watch := Watch(client, 5)).poll()
        assert list(watch.on_workers(2, abs, -1).items()) == [
            (worker, 1) for worker in client.nthreads() if worker != silent
        ]


@pytest.mark.parametrize(
    "cores, gigabytes, workers", [(2, 24, 2), (64, 256, 16), (64, 4, 5), (8, 0.5, 1)]
)
def test_the_default_workers_fit_the_cores_and_the_memory(cores, gigabytes, workers):
    assert default_workers(cores, gigabytes * 1e9) == workers


SCRIPT = """
import copy, os, sys
from concurrent.futures import ThreadPoolExecutor
import dask, distributed
from rngc_configs.settings import Settings
from rngc_jobs.pipeline.run import run

print("started")
before = copy.deepcopy(dask.config.config), dict(os.environ)
settings = Settings(workers=1, random_networks=20)
with ThreadPoolExecutor() as pool:
    calls = [pool.submit(run, sys.argv[1], out, settings) for out in ("a", "b")]
print(*(call.result()[0].state for call in calls), before == (dask.config.config, os.environ))
"""


def test_overlapping_calls_from_a_script_without_a_main_guard_leave_its_settings(
    may, expected, tmp_path
):
    (tmp_path / "script.py").write_text(SCRIPT)
    options = {"cwd": tmp_path, "stdout": -1, "stderr": -1}
    with processes.started(sys.executable, "script.py", may, **options) as process:
        result = finish(process)
    assert (result.stdout, result.stderr) == ("started\npublished published True\n", "")
    assert rows(tmp_path / "a") == rows(tmp_path / "b") == expected
