"""Feather, ORC, workbooks and table formats give what the same rows give as CSV."""

import io
import sys
import zipfile
from datetime import date, datetime, time
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
import pyarrow.feather
import pyarrow.orc
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from deltalake import DeltaTable, write_deltalake

from rngc_io.errors import InputError
from rngc_io.flights.discover import discover
from rngc_io.storage import locate
from rngc_jobs.pipeline.ingest import ingest
from tests.io.flights.files import OWN, US, as_text, listed, read_months, row, save, us_rows

ROWS = us_rows(20)
TABLE = pyarrow.csv.read_csv(pa.BufferReader(as_text(ROWS).encode()))
WRITERS = {"feather": pyarrow.feather.write_feather, "orc": pyarrow.orc.write_table}
NOTES = [["Column", "Meaning"], ["ORIGIN", "Where it left"]]


def packed(kind, table=TABLE):
    WRITERS[kind](table, sink := io.BytesIO())
    return sink.getvalue()


def workbook(**sheets):
    with xlsxwriter.Workbook(sink := io.BytesIO(), {"in_memory": True}) as book:
        formats = {date: "d/m/yy", datetime: "d/m/yy h:mm", time: "h:mm AM/PM"}
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for at, cells in enumerate(rows):
                for place, cell in enumerate(cells):
                    shown = book.add_format({"num_format": formats.get(type(cell), "General")})
                    sheet.write(at, place, cell, shown)
    return sink.getvalue()


def grid(rows):
    return [list(rows[0]), *(list(each.values()) for each in rows)]


@pytest.mark.parametrize("kind", WRITERS)
def test_feather_and_orc(read, kind):
    assert read.months(packed(kind), f"flights.{kind}") == read.months(ROWS)
    assert "damaged" in read.refusal(packed(kind)[:-9], f"flights.{kind}")
    assert "no rows" in read.refusal(packed(kind, TABLE[:0]), f"flights.{kind}")


def test_many_batches_of_categories_give_the_same(read, monkeypatch):
    monkeypatch.setattr("rngc_io.text.columnar.ROWS_PER_PART", 4)
    table = TABLE.set_column(1, "OP_UNIQUE_CARRIER", TABLE[1].dictionary_encode())
    pyarrow.feather.write_feather(table, sink := io.BytesIO(), chunksize=3)
    assert read.months(sink.getvalue()) == read.months(ROWS)


def test_text_may_start_as_orc_does(read):
    assert read.flight({"ORCID": "1"} | US) == read.flight(US)


def test_a_workbook_with_typed_cells_a_title_and_a_sheet_of_notes(read):
    typed = TABLE.to_pylist()
    for each in typed:
        each |= {"CRS_DEP_TIME": time(8), "ARR_TIME": time(9, 22), "CRS_ELAPSED_TIME": time(2, 30)}
    book = workbook(Notes=NOTES, June=[["Flights"], [], *grid(typed)], Empty=[])
    assert read.months(book, "flights.xlsx", encoding="utf-16") == read.months(ROWS)


def test_a_workbooks_timestamp_at_midnight_keeps_its_time(read):
    text = row(OWN, scheduled_departure="2017-03-04T00:00+08:00")
    typed = {n: datetime.fromisoformat(t[:16]) if "_" in n else t for n, t in text.items()}
    assert read.flights(workbook(A=grid([typed])), time_zone="local") == [read.flight(text)]


def test_a_bad_cell_is_told_by_its_sheet_and_row(read):
    book = workbook(June=[[], [], *grid([*ROWS[:4], row(US, ARR_DELAY="soon")])])
    assert "sheet June, line 8: ARR_DELAY is 'soon'" in str(read.month(book).account)


def test_an_archive_may_hold_the_other_formats(read):
    with zipfile.ZipFile(sink := io.BytesIO(), "w") as archive:
        archive.writestr("a.xlsx", workbook(A=grid(ROWS[:5])))
        archive.writestr("b.orc", packed("orc", TABLE[5:9]))
        archive.writestr("c.feather", packed("feather", TABLE[9:]))
    assert read.flights(sink.getvalue()) == read.flights(ROWS)


def test_a_workbook_of_notes_beside_flights_is_passed_over_unless_it_is_named(read, tmp_path):
    notes = save(tmp_path / "notes.xlsx", workbook(Notes=NOTES))
    with pytest.raises(InputError, match="no column"):
        read_months(tmp_path)
    assert read.months(ROWS) == read_months(tmp_path)
    with pytest.raises(InputError, match="no column"):
        read_months(notes)


@pytest.mark.parametrize("mark", ".,")
def test_a_spreadsheets_serial_dates_and_times(read, mark):
    serials = {"FL_DATE": "45091", "CRS_DEP_TIME": "0.3333333", "ARR_TIME": "0.39028"}
    assert read.flight(US | {n: t.replace(".", mark) for n, t in serials.items()}) == read.flight(
        US
    )
    stamps = ["42798.29167", "42798.298611111", "42798.4167", "42798.4340277778"]
    stamped = dict(zip(list(OWN)[4:], (t.replace(".", mark) for t in stamps), strict=True))
    assert read.flight(OWN | stamped, time_zone="local") == read.flight(OWN)
    assert "no time zone" in read.refusal([OWN | stamped])


def numbers(*inputs):
    return sorted(int(flight["flight_number"]) for flight in listed(read_months(*inputs)))


def test_flights_that_a_delta_table_deleted_stay_deleted(place, tmp_path):
    url, own = f"{place}/flights", tmp_path / "own"

    def copy():
        fs, root = locate(url)
        for file in filter(Path.is_file, own.rglob("*")):
            fs.pipe_file(f"{root}/{file.relative_to(own)}", file.read_bytes())

    write_deltalake(own, TABLE, partition_by=["ORIGIN"])
    copy()
    (before,) = discover([url])
    assert discover([url]) == [before]
    DeltaTable(own).delete('"OP_CARRIER_FL_NUM" > 2')
    copy()
    assert discover([url])[0].stamp != before.stamp
    assert numbers(url) == numbers(place) == numbers(f"{place}/*") == [1, 2]
    for part in ("ORIGIN=ORD", "*/*.parquet"):
        with pytest.raises(InputError, match="is a Delta table"):
            discover([f"{url}/{part}"])


def test_a_lake_follows_a_delta_table(tmp_path):
    flights = TABLE.drop_columns(["CRS_DEP_TIME", "CRS_ARR_TIME", "DEP_TIME", "ARR_TIME"])
    flights = flights.append_column("CRS_DEP_TIME", pa.array(range(800, 820)))
    write_deltalake(table := tmp_path / "table", flights)
    ingest([table], tmp_path / "lake")
    DeltaTable(table).delete('"OP_CARRIER_FL_NUM" = 7')
    ingest([table], tmp_path / "lake")
    assert numbers(tmp_path / "lake") == [n for n in range(1, 21) if n != 7]


def test_a_delta_table_that_cannot_be_read_says_why(tmp_path, monkeypatch):
    write_deltalake(tmp_path, TABLE)
    next(tmp_path.glob("*.parquet")).unlink()
    with pytest.raises(InputError, match="damaged"):
        read_months(tmp_path)
    monkeypatch.setitem(sys.modules, "deltalake", None)
    with pytest.raises(InputError, match=r"\[delta\]"):
        read_months(tmp_path)


@pytest.mark.parametrize(
    ("name", "log"),
    [
        ("Iceberg", "metadata/00001-ab.metadata.json"),
        ("Hudi", ".hoodie/hoodie.properties"),
        ("Paimon", "snapshot/snapshot-1"),
        ("Lance", "_versions/1.manifest"),
    ],
)
@pytest.mark.parametrize("given", ["", "table", "table/data", "table/data/*.parquet"])
def test_any_other_table_format_is_refused_by_name(tmp_path, name, log, given):
    save(tmp_path / "table" / log, "{}")
    pq.write_table(TABLE, save(tmp_path / "table/data/a.parquet", ""))
    with pytest.raises(InputError, match=f"table is a table in the {name} format"):
        discover([str(tmp_path / given)])
