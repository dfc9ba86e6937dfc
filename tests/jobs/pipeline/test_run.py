"""The rules of a nightly run, on a real local cluster."""

import json
import os
import shutil
from contextlib import nullcontext

import dask
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from distributed import Client, Event, get_task_stream, wait

from rngc_io import tables
from rngc_io.errors import InputError, RunError
from rngc_io.flights import reader
from rngc_io.flights.discover import discover
from rngc_io.lock import lock
from rngc_io.output import publish
from rngc_jobs.pipeline import graph, ledger
from rngc_jobs.pipeline.remove import remove
from rngc_jobs.pipeline.run import run
from rngc_jobs.pipeline.status import status
from tests.parts.flights import AIRLINES, AIRPORTS, QUICK, flights, rows, snapshot, write
from tests.parts.processes import LOOPBACK, until

APRIL, MAY, JUNE = "2006-04", "2006-05", "2006-06"
NO_CLUSTER = object()  # as a client, fails whatever would use it


@pytest.fixture
def source(tmp_path):
    return tmp_path / "in"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def night(client, source, out):
    """Run the job, and give what became of each month."""

    def night(
        inputs=source, *, to=out, months=(), force=False, dry_run=False, client=client, **settings
    ):
        chosen = QUICK.model_validate(QUICK.model_dump() | {"airlines": "none"} | settings)
        outcomes = run(
            inputs, to, chosen, months=months, force=force, dry_run=dry_run, client=client
        )
        return {outcome.month: outcome.state for outcome in outcomes}

    return night


def restamp(out, month, **columns):
    """Make a month look as if another version had published it."""
    (path,) = (out / "runs" / f"month={month}").iterdir()
    row = pq.ParquetFile(path).read()
    pq.write_table(pa.Table.from_pylist([row.to_pylist()[0] | columns], row.schema), path)


def test_a_run_publishes_the_planted_link_in_every_stratum(night, source, out):
    write(source / "may.parquet", flights(MAY))
    assert night(airlines="all") == {MAY: "published"}
    edges = tables.read_table(out, "edges").to_pylist()
    planted = [e for e in edges if (e["source"], e["target"], e["lag"]) == ("ATL", "BOS", 2)]
    assert [edge["stratum"] for edge in planted] == ["all", "AA", "WN", "5F"]
    row = tables.runs(out)[MAY]
    assert (row["rows_read"], row["rows_used"], row["days"]) == (13 * 744, 13 * 744, 31)
    assert row["complete"]
    assert row["inputs"] == [str(source / "may.parquet")]
    assert json.loads(row["settings"])["random_networks"] == 20
    assert {edge["run_id"] for edge in edges} == {row["run_id"]}


def test_a_night_with_nothing_new_uses_no_cluster_and_changes_nothing(night, source, out):
    write(source / "both.parquet", flights(APRIL), flights(MAY))
    night()
    before = snapshot(out)
    assert night(client=NO_CLUSTER) == {APRIL: "unchanged", MAY: "unchanged"}
    assert snapshot(out) == before


def test_only_new_and_changed_months_are_computed(night, source, out, tmp_path):
    write(source / "april.parquet", flights(APRIL))
    write(source / "may.parquet", flights(MAY))
    night()
    write(source / "may.parquet", flights(MAY, seed=1))
    write(source / "june.parquet", flights(JUNE))
    assert night() == {APRIL: "unchanged", MAY: "published", JUNE: "published"}
    night(to=tmp_path / "fresh")
    assert rows(out) == rows(tmp_path / "fresh")


def test_the_same_flights_in_other_files_or_without_the_ledger_are_no_change(night, source, out):
    may = flights(MAY)
    write(source / "may.parquet", may)
    night()
    shutil.rmtree(source)
    write(source / "a.parquet", may[5000:])
    write(source / "b.parquet", may[:5000])
    assert night() == night(client=NO_CLUSTER) == {MAY: "unchanged"}
    shutil.rmtree(out / "_rngc")
    assert night() == {MAY: "unchanged"}


def test_a_month_that_is_still_arriving_is_redone_as_it_grows(night, source, out):
    for days, complete in [(1, False), (20, False), (31, True)]:
        write(source / "may.parquet", flights(MAY, days))
        assert night() == {MAY: "published"}
        (month,) = status(out).months
        assert (month.days, month.complete) == (days, complete)


def without_arrivals(table):
    unknown = pa.nulls(len(table), table["actual_arrival"].type)
    return table.set_column(table.column_names.index("actual_arrival"), "actual_arrival", unknown)


def elsewhere(table):
    """The same flights in another country."""
    for name in ("origin", "destination"):
        places = pc.index_in(table[name], pa.array(AIRPORTS))
        codes = pa.array(["GRU", "GIG", "BSB", "CNF", "POA", "REC"]).take(places)
        table = table.set_column(table.column_names.index(name), name, codes)
    return table


TWENTY_DAYS = flights(MAY, 20)
LOSSES = {  # each with whether the input also has flights that are not published
    "shrunk: 3,120 arrivals, where 6,240 are published": (flights(MAY, 10), False),
    "shrunk: 0 arrivals, where 6,240 are published": (without_arrivals(TWENTY_DAYS), False),
    "shrunk: 0 arrivals for the day 2006-05-20, where 312": (flights(MAY, 19), False),
    "for the day 2006-05-20": (flights(MAY, 19, airlines=AIRLINES | {"UA": 6}), True),
    "0 arrivals for the airline 5F": (flights(MAY, airlines={"AA": 6, "WN": 4}), True),
    "other airports than the published ATL": (elsewhere(flights(MAY)), True),
}


@pytest.mark.parametrize("loss", LOSSES)
def test_a_real_loss_replaces_a_month_only_by_force(night, source, out, loss):
    write(source / "may.parquet", TWENTY_DAYS)
    night(airlines="5F")
    before, (later, has_news) = rows(out), LOSSES[loss]
    write(source / "may.parquet", later)
    for options in ({}, {"client": NO_CLUSTER}):
        with pytest.raises(InputError, match=loss) if has_news else nullcontext():
            assert night(**options) == {MAY: "out of date"}
    assert rows(out) == before
    assert loss in status(out).months[0].out_of_date[0]
    assert night(force=True) == {MAY: "published"}
    assert not status(out).months[0].out_of_date


def test_a_correction_that_removes_some_rows_or_a_mistyped_airline_is_published(night, source, out):
    write(source / "may.parquet", TWENTY_DAYS, flights(MAY, 1, airlines={"ZZ": 2})[:5])
    night(airlines="all")
    write(source / "may.parquet", TWENTY_DAYS.filter([row % 20 > 0 for row in range(6240)]))
    assert night(airlines="all") == {MAY: "published"}
    row = tables.runs(out)[MAY]
    assert (row["arrivals"], sorted(row["strata"])) == (5928, ["5F", "AA", "WN", "all"])


def test_a_growing_month_follows_the_present_settings(night, source, out):
    write(source / "may.parquet", flights(MAY, 10))
    night()
    write(source / "may.parquet", flights(MAY, 11))
    assert night(max_lag=3) == {MAY: "published"}
    assert json.loads(tables.runs(out)[MAY]["settings"])["max_lag"] == 3


def test_stray_rows_neither_replace_a_month_nor_make_one(night, source, out):
    night(write(source / "april.parquet", flights(APRIL)))
    april = rows(out)
    may = write(
        source / "may.parquet", flights(APRIL, seed=1)[-3:], flights(MAY), flights(JUNE)[:3]
    )
    assert night(may, force=True) == {APRIL: "skipped", MAY: "published", JUNE: "skipped"}
    assert night(may, months=[APRIL, JUNE]) == {APRIL: "out of date", JUNE: "published"}
    assert rows(out, [APRIL]) == april


def test_other_settings_replace_a_month_only_by_force(night, source, out):
    write(source / "may.parquet", flights(MAY))
    night()
    before = rows(out)
    assert night(max_lag=3, client=NO_CLUSTER) == {MAY: "out of date"}
    assert status(out).months[0].out_of_date == ["published with max_lag = 6, not 3"]
    write(source / "may.parquet", flights(MAY, seed=1))
    with pytest.raises(InputError, match=r"not published: its flights changed; .* max_lag"):
        night(max_lag=3)
    assert rows(out) == before
    assert night(max_lag=3, force=True) == {MAY: "published"}
    assert json.loads(tables.runs(out)[MAY]["settings"])["max_lag"] == 3


def test_an_upgrade_recomputes_only_months_whose_flights_change(night, source, out):
    write(source / "may.parquet", flights(MAY))
    night()
    restamp(out, MAY, version="0.0.1")
    assert night(client=NO_CLUSTER) == {MAY: "out of date"}
    assert "published by rngc 0.0.1" in status(out).months[0].out_of_date[0]
    write(source / "may.parquet", flights(MAY, seed=1))
    assert night() == {MAY: "published"}


def test_a_newer_format_is_left_alone_even_by_force(night, source, out):
    write(source / "may.parquet", flights(MAY))
    night()
    restamp(out, MAY, format_version=4)
    before = snapshot(out)
    with pytest.raises(InputError, match="format 4"):
        night(force=True)
    assert snapshot(out) == before


def test_published_airlines_stay_until_force_drops_them(night, source, out):
    def strata():
        return tables.read_table(out, "metrics")["stratum"].to_pylist()

    write(source / "may.parquet", flights(MAY))
    night(airlines="top1")
    assert strata() == ["all", "AA"]
    assert night(client=NO_CLUSTER) == {MAY: "unchanged"}
    night(airlines="5f")
    assert strata() == ["all", "AA", "5F"]
    write(source / "may.parquet", flights(MAY, seed=1))
    assert night() == {MAY: "published"}
    assert strata() == ["all", "AA", "5F"]
    night(force=True)
    assert strata() == ["all"]


def test_a_month_that_lost_a_file_is_made_again(night, source, out):
    write(source / "may.parquet", flights(MAY))
    night()
    before = rows(out)
    shutil.rmtree(out / "edges")
    assert status(out).months[0].state == "partial"
    assert night() == {MAY: "published"}
    assert rows(out) == before


def test_the_next_run_keeps_the_finished_months(night, source, out, tmp_path, monkeypatch):
    write(source / "both.parquet", flights(APRIL, 8), flights(MAY, 8))
    night(to=tmp_path / "undisturbed")
    publish_month = publish.publish

    def interrupt_may(out, month, *rest):
        if month == MAY:
            until(lambda: tables.months(out))
            raise KeyboardInterrupt
        publish_month(out, month, *rest)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(publish, "publish", interrupt_may)
        night()
    assert [(m.state, m.published) for m in status(out).months] == [
        ("done", True),
        ("partial", False),
    ]
    assert night() == {APRIL: "unchanged", MAY: "published"}
    assert rows(out) == rows(tmp_path / "undisturbed")


@pytest.mark.parametrize("table", ["delays", "runs"])
def test_a_file_that_is_not_ours_among_the_tables_is_refused_by_name(night, source, out, table):
    write(source / "may.parquet", flights(MAY, 1))
    theirs = write(out / table / f"month={MAY}" / "part-0.parquet", flights(MAY, 1))
    before = snapshot(out)
    for inputs in (source, out / table):
        with pytest.raises(InputError, match=f"{theirs} was not written by rngc"):
            night(inputs, force=True, client=NO_CLUSTER)
    assert snapshot(out) == before


def test_a_dry_run_says_what_a_run_would_do_and_writes_nothing(night, source, out):
    write(source / "april.parquet", flights(APRIL, 2))
    assert night(dry_run=True) == {APRIL: "planned"}
    assert not out.exists()
    night()
    write(source / "may.parquet", flights(MAY, 2))
    with lock(out):  # It does not mind a run that is at work.
        before = snapshot(out)
        assert night(dry_run=True) == {APRIL: "unchanged", MAY: "planned"}
        assert snapshot(out) == before


def test_a_range_of_months_is_run_and_removed(night, source, out):
    write(source / "all.parquet", *(flights(month, 2) for month in (APRIL, MAY, JUNE)))
    assert night(months=[f"{MAY}..{JUNE}"]) == {MAY: "published", JUNE: "published"}
    june = {path: data for path, data in snapshot(out).items() if f"month={JUNE}" in path}
    assert remove(out, [f"{APRIL}..{MAY}"]) == [MAY]
    assert {path: data for path, data in snapshot(out).items() if "ledger" not in path} == june
    with pytest.raises(InputError, match=r"no month 2006-05\. It has 2006-06"):
        remove(out, [MAY])
    assert night(months=[MAY]) == {MAY: "published"}


def test_a_month_is_not_failed_once_its_bad_file_is_gone(night, source, out):
    write(source / "april.parquet", flights(APRIL, 2))
    (source / "2006-05.csv").touch()
    with pytest.raises(InputError):
        night()
    night(source / "april.parquet")
    assert [month.state for month in status(out).months] == ["done", "failed"]
    (source / "2006-05.csv").unlink()
    assert [month.state for month in status(out).months] == ["done"]
    night()
    assert not ledger.load(out).failed


@pytest.mark.parametrize("name", ["month=2006-05/part.parquet", "flights_2006_5.parquet"])
def test_a_bad_month_fails_alone_until_it_is_mended(night, source, out, name):
    write(source / "april.parquet", flights(APRIL))
    write(source / "some of may.parquet", flights(MAY, 3))
    os.truncate(write(source / name, flights(MAY)), 2000)
    with pytest.raises(InputError, match=name):
        night()
    assert [(m.month, m.state) for m in status(out).months] == [(APRIL, "done"), (MAY, "failed")]
    assert tables.months(out) == [APRIL]
    write(source / name, flights(MAY))
    assert night() == {APRIL: "unchanged", MAY: "published"}
    assert {month.state for month in status(out).months} == {"done"}


def test_a_month_that_is_mostly_unreadable_fails_alone(night, source, out):
    may = flights(MAY)
    nowhere = pa.array([None] * 5000 + may["origin"][5000:].to_pylist())
    may = may.set_column(may.column_names.index("origin"), "origin", nowhere)
    write(source / "both.parquet", may, flights(JUNE))
    with pytest.raises(InputError, match="2006-05 is refused"):
        night()
    assert [(m.month, m.state) for m in status(out).months] == [(MAY, "failed"), (JUNE, "done")]


def test_a_bad_file_of_no_known_month_is_named_until_it_is_gone(night, source, out):
    write(source / "may.parquet", flights(MAY))
    (source / "junk.csv").write_text("a,b\n1,2\n")
    with pytest.raises(InputError, match=r"junk\.csv"):
        night()
    assert list(status(out).unreadable_files) == [str(source / "junk.csv")]
    (source / "junk.csv").unlink()
    assert night(client=NO_CLUSTER) == {MAY: "unchanged"}
    assert not status(out).unreadable_files


def test_naming_a_month_reads_no_other_month_of_a_lake(night, source):
    write(source / f"month={MAY}" / "part.parquet", flights(MAY))
    os.truncate(write(source / f"month={JUNE}" / "part.parquet", flights(JUNE)), 10)
    assert night(months=[MAY]) == {MAY: "published"}


def test_a_bad_file_of_another_month_does_not_hide_that_the_named_one_is_lacking(night, source):
    write(source / "2006-05.parquet", flights(MAY, 1))
    (source / "2006-06.csv").touch()
    with pytest.raises(InputError, match="lacks 2006-04"):
        night(months=[APRIL])


BAD = {
    "no such file": (lambda file: file.unlink(), {}),
    "empty": (lambda file: os.truncate(file, 0), {}),
    "cut off": (lambda file: os.truncate(file, 3000), {}),
    "destination": (lambda file: write(file, flights(MAY).drop_columns("destination")), {}),
    "lacks 2006-06. It has 2006-05": (id, {"months": [JUNE]}),
    "2006-13 is no month": (id, {"months": ["2006-13"]}),
    "no airline ZZ": (id, {"airlines": "AA,ZZ"}),
    "window": (id, {"window": 2}),
}


@pytest.mark.parametrize("cause", BAD)
def test_bad_input_is_named_and_touches_no_output(night, source, out, tmp_path, cause):
    file = write(source / "may.parquet", flights(MAY, 2))
    night(file)
    before = snapshot(out)
    spoil, options = BAD[cause]
    spoil(file)
    for to in (out, tmp_path / "new"):
        with pytest.raises(InputError, match=cause):
            night(file, to=to, force=True, **options)
    assert snapshot(out) == before
    assert not (tmp_path / "new").exists()


def test_a_second_run_leaves_before_it_uses_a_cluster(night, source, out):
    write(source / "may.parquet", flights(MAY))
    with lock(out):
        with pytest.raises(RunError, match=f"Another run holds .*process {os.getpid()}"):
            night(client=NO_CLUSTER)
        assert str(os.getpid()) in status(out).writer


def test_an_output_inside_the_input_is_not_read_as_flights(night, source):
    write(source / "may.parquet", flights(MAY))
    night(to=source / "out")
    assert night(to=source / "out", client=NO_CLUSTER) == {MAY: "unchanged"}


def test_a_window_joins_months_and_is_filed_under_the_last(night, source, out):
    for month in ("2005-12", "2006-01", "2006-02"):
        write(source / f"{month}.parquet", flights(month))
    assert night(window=2) == {"2005-12": "skipped", "2006-01": "published", "2006-02": "published"}
    row = tables.runs(out)["2006-01"]
    assert (row["days"], row["rows_used"], row["complete"]) == (62, 13 * 24 * 62, True)
    hours = tables.read_table(out, "airports", ["2006-02"])["observed_hours"]
    assert set(hours.to_pylist()) == {24 * 59}

    write(source / "2005-12.parquet", flights("2005-12", seed=1))
    assert night(window=2) == {"2005-12": "skipped", "2006-01": "published", "2006-02": "unchanged"}
    with pytest.raises(InputError, match="output folder of its own"):
        night(force=True)


def test_a_given_client_stays_open_and_is_left_with_no_tasks(night, source, client):
    write(source / "both.parquet", flights(APRIL), flights(MAY))
    night()
    until(lambda: not client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks)))
    assert client.submit(abs, -1).result() == 1


def test_each_file_is_read_once_and_each_airport_of_a_lone_month_has_one_task(
    night, source, client
):
    write(source / "a.parquet", flights(APRIL, 8), flights(MAY, 8)[:1000])
    write(source / "b.parquet", flights(MAY, 8)[1000:])
    write(source / "c.parquet", flights(JUNE, 8))
    with get_task_stream(client) as stream:
        night(airlines="all")
    assert sum(task["key"].startswith("read_file") for task in stream.data) == 3
    with get_task_stream(client) as stream:
        night(airlines="all", months=[MAY], force=True)
    assert sum(task["key"].startswith("search") for task in stream.data) == len(AIRPORTS)


def test_row_groups_are_read_side_by_side_to_the_same_rows(night, source, out, client, monkeypatch):
    source.mkdir()
    pq.write_table(flights(MAY, 8), source / "may.parquet", row_group_size=1000)
    night(to=source.parent / "whole")
    monkeypatch.setattr(reader, "PIECE_BYTES", 1000)
    with get_task_stream(client) as stream:
        night()
    assert sum(task["key"].startswith("read_piece") for task in stream.data) == 3
    assert rows(out) == rows(source.parent / "whole")


def test_a_backfill_gives_the_same_rows_whether_a_month_is_shared_or_kept_on_one_worker(
    night, source, out, client, monkeypatch
):
    write(source / "three.parquet", flights("2006-03", 8), flights(APRIL, 8), flights(MAY, 8))
    for month in ("2006-03", MAY):
        night(to=source.parent / "alone", months=[month], airlines="all")
    monkeypatch.setattr(graph, "TASKS_PER_THREAD", 2)
    with get_task_stream(client) as stream:
        night(airlines="all")
    steps = [task["key"].partition("-")[0] for task in stream.data]
    assert (steps.count("whole_month"), steps.count("search")) == (1, 2 + 2)
    assert rows(out, ["2006-03", MAY]) == rows(source.parent / "alone")


def test_a_month_does_not_wait_for_the_busy_worker_that_read_it(source):
    (file,) = discover([str(write(source / "may.parquet", flights(MAY, 8)))])
    options = {"host": LOOPBACK, "dashboard_address": f"{LOOPBACK}:0", "processes": False}
    with (
        dask.config.set({"distributed.scheduler.work-stealing": False}),  # It is late, and by luck.
        Client(n_workers=2, threads_per_worker=1, protocol="tcp://", **options) as client,
        graph.Graph(QUICK, client) as tasks,
    ):
        tasks.months = 2
        wait(read := tasks.read(file))
        (holder,) = client.who_has(read)[read.key]
        busy = client.submit((released := Event()).wait, workers=holder)
        until(lambda: client.processing()[holder])
        try:
            wait(merged := tasks.merge({MAY: [file]})[MAY], timeout=20)
        finally:
            released.set()
        assert holder not in client.who_has(merged)[merged.key]
        assert busy.result()
