from functools import cache
from itertools import count
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from rngc_io import tables
from rngc_io.errors import InputError
from rngc_io.lock import lock
from rngc_io.output import publish
from rngc_io.output.schemas import FORMAT_VERSION, RESULT_TABLES, SCHEMAS, result_schema
from rngc_io.storage import locate
from tests.parts.flights import snapshot

MONTH = "2006-05"
OLD, NEW, OTHER = (publish.new_run_id() for _ in range(3))


@cache
def files(run_id, rows=1, format_version=FORMAT_VERSION):
    content = {name: [{"stratum": "all"}] * rows for name in RESULT_TABLES}
    content["runs"] = [{"format_version": format_version, "tables": list(RESULT_TABLES)}]
    arrow = {name: pa.Table.from_pylist(content[name], result_schema(name)) for name in SCHEMAS}
    return publish.encode(arrow, run_id)


def put(out, month, run_id, **options):
    with lock(out) as lease:
        publish.publish(out, month, run_id, files(run_id, **options), lease)


class Killed(BaseException):
    pass


class DyingLease:
    """Publishing asks its lease before every step, so this stops it before any chosen one."""

    def __init__(self, steps):
        self.steps = steps

    def check(self):
        self.steps -= 1
        if self.steps < 0:
            raise Killed


def test_a_replaced_month_leaves_one_new_file_in_each_table(place):
    put(place, "2006-04", OTHER)
    put(place, MONTH, OLD)
    put(place, MONTH, NEW, rows=2)
    _, root = locate(place)
    assert set(snapshot(place)) == {
        f"{root}/{table}/month={month}/{run_id}.parquet"
        for table in SCHEMAS
        for month, run_id in [("2006-04", OTHER), (MONTH, NEW)]
    }
    assert tables.read_table(place, "edges").select(["month", "run_id"]).to_pydict() == {
        "month": ["2006-04", MONTH, MONTH],
        "run_id": [OTHER, NEW, NEW],
    }


def test_a_kill_before_any_step_loses_nothing_and_doubles_nothing(place):
    old, new, ends = files(OLD), files(NEW, rows=2), []
    stride = 4 if place.startswith("s3") else 1  # Every step would take a minute on moto.
    for steps in count(0, stride):
        out = f"{place}/{steps}"
        fs, root = locate(out)
        for table, content in old.items():
            fs.pipe_file(tables.table_path(root, table, MONTH, OLD), content)
        try:
            publish.publish(out, MONTH, NEW, new, DyingLease(steps))
            break
        except Killed:
            stored = snapshot(out)
        assert set(old.values()) <= set(stored.values())
        visible = [Path(path).parts[-3] for path in stored if path.endswith(".parquet")]
        assert len(visible) == len(set(visible))
        assert not tables.damaged(out, tables.runs(out))  # A `runs` row has all of its tables.
        with lock(out) as lease:
            publish.recover(out, lease)
        ends.append(tables.runs(out)[MONTH]["run_id"])
        assert sorted(snapshot(out).values()) == sorted({OLD: old, NEW: new}[ends[-1]].values())
    assert ends == ([OLD] * len(SCHEMAS) + [NEW] * 2 * len(SCHEMAS))[::stride]


def test_recovery_completes_a_move_that_s3_left_in_both_places(s3):
    out = s3.folder()
    fs, root = locate(out)
    put(out, MONTH, NEW)
    fs.pipe_file(f"{root}/{publish.STAGING}/{MONTH}/{NEW}/runs", files(NEW)["runs"])
    with lock(out) as lease:
        assert publish.recover(out, lease) == [MONTH]
    assert sorted(snapshot(out).values()) == sorted(files(NEW).values())


def test_a_newer_format_is_refused(tmp_path):
    put(tmp_path, MONTH, "future", format_version=FORMAT_VERSION + 1)
    with pytest.raises(InputError, match=r"format 4, newer than format 3.*Upgrade"):
        tables.read_table(tmp_path, "edges")


def test_an_unpublished_month_is_named_with_those_that_there_are(tmp_path):
    put(tmp_path, MONTH, "run")
    with pytest.raises(InputError, match=r"no published month 2006-06\. It has 2006-05"):
        tables.read_table(tmp_path, "edges", ["2006-06"])


def test_an_unknown_table_is_named_and_one_month_needs_no_list(tmp_path):
    put(tmp_path, MONTH, "run")
    assert tables.read_table(tmp_path, "edges", MONTH)["month"].to_pylist() == [MONTH]
    with pytest.raises(InputError, match=r"no table links\. The tables are edges, airports"):
        tables.read_table(tmp_path, "links")


def test_a_file_that_is_not_ours_is_never_moved(place):
    fs, root = locate(place)
    put(place, MONTH, OLD)
    theirs = {f"{root}/edges/month={MONTH}/{name}": b"theirs" for name in ("a.parquet", "notes")}
    for path, content in theirs.items():
        fs.pipe_file(path, content)
    put(place, MONTH, NEW)
    with lock(place) as lease:
        publish.remove(place, MONTH, lease)
    assert snapshot(place) == theirs


def test_the_next_writer_finishes_a_removal_that_was_killed(tmp_path):
    for steps in range(1, len(SCHEMAS) + 1):
        put(tmp_path, MONTH, OLD)
        with pytest.raises(Killed):
            publish.remove(tmp_path, MONTH, DyingLease(steps))
        with lock(tmp_path) as lease:
            assert publish.recover(tmp_path, lease) == [MONTH]
        assert snapshot(tmp_path) == {}


# The released columns. Changing a name, a type or their order breaks users' queries.
STORED = {
    "edges": "run_id:s stratum:s source:s target:s lag:i lags:[i] weight:f p_value:f flights:i "
    "effect:f carried_minutes:f",
    "airports": "run_id:s stratum:s airport:s name:s latitude:f longitude:f flights:i cancelled:i "
    "mean_delay:f delay_minutes:f observed_hours:i analysed:b skip_reason:s in_degree:i "
    "out_degree:i control_out_degree:i in_strength:f out_strength:f community:i reach_minutes:f",
    "metrics": "run_id:s stratum:s nodes:i links:i flights:i delay_minutes:f control_links:i "
    "control_targets:i lyapunov:f lyapunov_surrogate:f average_degree:f density:f "
    "assortativity:f assortativity_random:f assortativity_random_std:f "
    "clustering:f clustering_random:f clustering_random_std:f "
    "modularity:f modularity_random:f modularity_random_std:f "
    "efficiency:f efficiency_random:f efficiency_random_std:f",
    "delays": "run_id:s stratum:s airport:s hour:t mean_delay:f flights:i",
    "runs": "run_id:s format_version:i version:s settings:s inputs:[s] fingerprint:s strata:[s] "
    "rows_read:i rows_used:i rows_dropped:{i} dropped_examples:{s} days:i complete:b seconds:f",
}
TYPES = {
    "s": pa.string(),
    "i": pa.int64(),
    "f": pa.float64(),
    "b": pa.bool_(),
    "t": pa.timestamp("us", "UTC"),
    "[i]": pa.list_(pa.int64()),
    "[s]": pa.list_(pa.string()),
    "{i}": pa.map_(pa.string(), pa.int64()),
    "{s}": pa.map_(pa.string(), pa.string()),
}


@pytest.mark.parametrize("rows", [0, 1])
def test_the_stored_schemas_are_pinned_even_for_empty_tables_and_null_columns(rows):
    stored = {name: pq.read_schema(pa.BufferReader(f)) for name, f in files("id", rows).items()}
    assert stored == SCHEMAS
    for name, columns in STORED.items():
        released = [(c.split(":")[0], TYPES[c.split(":")[1]]) for c in columns.split()]
        kept = [(field.name, field.type) for field in stored[name]]
        assert [column for column in kept if column in released] == released


def test_the_manual_describes_every_column_as_its_schema_does():
    manual = (Path(__file__).parents[2] / "docs" / "tables.md").read_text()
    for name, schema in SCHEMAS.items():
        titles = f"`{name}`", "Shared columns"
        section = "".join(manual.split(f"## {title}")[1].split("\n## ")[0] for title in titles)
        for field in schema:
            unit, meaning = (field.metadata[key].decode() for key in (b"unit", b"meaning"))
            line = next(row for row in section.splitlines() if row.startswith(f"| `{field.name}` "))
            assert line.endswith(f"| {unit} | {meaning} |")
