"""The same flights, however they were saved; and files that are damaged or past a limit."""

import bz2
import csv
import gzip
import io
import json
import lzma
import tarfile
import zipfile
from datetime import timedelta

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from rngc_io.flights import limits as flight_limits
from rngc_io.flights import rows
from rngc_io.flights.fingerprints import fingerprint
from rngc_io.text import blocks, limits
from tests.io.flights.files import OWN, US, as_text, listed, read_months, row, save, us_rows

ROWS = [
    row(US, OP_CARRIER_FL_NUM=str(n), FL_DATE=f"2023-06-{n:02}", ARR_DELAY=f"{n * 70 - 80}.50")
    | {"CITY": "Denver, CO"}
    for n in range(1, 31)
]
TEXT = as_text(ROWS)
HEADER, BODY = TEXT.split("\n", 1)


def zipped(members, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def parquet(table):
    data = io.BytesIO()
    pq.write_table(pa.table(table), data, row_group_size=7)
    return data.getvalue()


def each_cell(change):
    return [{change(name): change(value) for name, value in each.items()} for each in ROWS]


SAVED = {
    "semicolons": as_text(ROWS, ";"),
    "tabs": as_text(ROWS, "\t"),
    "pipes": as_text(ROWS, "|"),
    "decimal commas": as_text(ROWS, ";").replace(".", ","),
    "quoted decimal commas": as_text(each_cell(lambda text: text.replace(".", ","))),
    "all quoted, with a BOM": "\ufeff" + as_text(ROWS, quoting=csv.QUOTE_ALL),
    "title lines": f'Report\nFlights, June; "final\n\nsep=,\n{TEXT}',
    "empty rows": "\n" + TEXT.replace("\n", f"\n\n{',' * 15}\n  \n,,\n"),
    "lower case": TEXT.lower(),
    "stray spaces": as_text(each_cell(lambda text: f" {text}\u00a0")),
    "other order": as_text([dict(reversed(each.items())) for each in reversed(ROWS)]),
    "CRLF": TEXT.replace("\n", "\r\n"),
    "CR": TEXT.replace("\n", "\r"),
    "no last line end": TEXT.rstrip(),
    "comma after each line": TEXT.replace("\n", ",\n"),
    "comma after each row": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "comma after the header": f"{HEADER},\n{BODY}",
    "joined with headers": as_text(ROWS[:9]) + "\ufeff" + as_text(ROWS[9:]),
    "line breaks in a remark": TEXT.replace("Denver, CO", 'Denver\n""CO""\r\n'),
    "inches in a remark": TEXT.replace('"Denver, CO"', '5" of snow'),
    "Latin-1 in another column": TEXT.replace("Denver", "Dénver").encode("latin-1"),
    "an index from pandas": pd.read_csv(io.StringIO(TEXT)).to_csv(),
    "gzip": gzip.compress(TEXT.encode()),
    "bzip2": bz2.compress(TEXT[:900].encode()) + bz2.compress(TEXT[900:].encode()),
    "xz": lzma.compress(TEXT.encode()),
    "Zstandard": pa.compress(TEXT.encode(), "zstd", asbytes=True),
    "JSON lines of text": "".join(json.dumps(each) + "\r\n" for each in ROWS),
    "JSON lines of numbers": pd.read_csv(io.StringIO(TEXT)).to_json(orient="records", lines=True),
    "ZIP as BTS makes it": zipped({"On_Time (1987).csv": TEXT, "readme.html": "<html>"}),
    "ZIP of several": zipped(
        {
            "a/1.csv": as_text(ROWS[:9]),
            "a/2.csv.gz": gzip.compress(as_text(ROWS[9:]).encode()),
            "airlines.csv": "IATA_CODE,AIRLINE\nUA,United\n",
            "__MACOSX/a/._1.csv": b"\0\5",
        }
    ),
    "Parquet of text": parquet(pd.DataFrame(ROWS)),
    "Parquet of categories": parquet(pd.DataFrame(ROWS).astype("category")),
    "Parquet of numbers": parquet(pd.read_csv(io.StringIO(TEXT), parse_dates=["FL_DATE"])),
}


@pytest.mark.parametrize("way", SAVED)
def test_the_same_flights_saved_another_way_give_the_same_month(read, way):
    clean, other = read.month(ROWS), read.month(SAVED[way])
    assert len(clean.table) == len(ROWS)
    assert (other.table, other.account) == (clean.table, clean.account)
    assert fingerprint(other.coded) == fingerprint(clean.table)


@pytest.mark.parametrize(
    "way", ["CRLF", "CR", "line breaks in a remark", "inches in a remark", "JSON lines of text"]
)
def test_no_row_is_lost_between_blocks_or_chunks(read, monkeypatch, way):
    clean = read.month(ROWS)
    monkeypatch.setattr(rows, "CHUNK_ROWS", 7)
    for size in (401, 431, 467):
        monkeypatch.setattr(blocks, "BLOCK_BYTES", size)
        other = read.month(SAVED[way])
        assert (other.table, other.account) == (clean.table, clean.account)


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        (("v9.csv", 1), ("v10.csv", 1)),
        (("a.csv", 1), ("a-corrected.csv", 1)),
        (("b.csv", 1), ("a.csv", 2)),
    ],
)
def test_within_an_archive_the_newer_file_wins_as_in_a_folder(read, older, newer):
    members = {
        zipfile.ZipInfo(name, (2023, 7, day, 0, 0, 0)): as_text([US | {"ARR_DELAY": late}])
        for (name, day), late in [(newer, 2), (older, 1)]
    }
    assert [flight["late"] for flight in read.flights(zipped(members))] == [2]


def test_utf_16_is_read_once_the_setting_says_so(read):
    text = as_text(ROWS, "\t").encode("utf-16")
    assert 'encoding = "utf-16"' in read.refusal(text)
    assert read.month(text, encoding="utf-16").table == read.month(ROWS).table


@pytest.mark.parametrize(
    ("others", "spelled", "late"),
    [("7", "1,234", 1234), ("7", "1.234", 1234), ("7.5", "1.234", 1.234), ("7", "(8)", -8)],
)
def test_the_column_decides_what_a_number_means(read, others, spelled, late):
    flight, _ = read.flights([row(US, ARR_DELAY=spelled), *us_rows(1, 2, ARR_DELAY=others)])
    assert flight["late"] == pytest.approx(late)


@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
@pytest.mark.parametrize("zone", ["Asia/Shanghai", "+08:00"])
def test_parquet_timestamps_keep_the_date_of_their_zone(read, unit, zone):
    columns = {
        name: pa.array([pd.Timestamp(value)], pa.timestamp(unit, zone))
        if "T" in value[9:]
        else [value]
        for name, value in OWN.items()
    }
    assert read.flights(parquet(columns)) == [read.flight(OWN)]


def test_parquet_columns_of_less_usual_types(read):
    typed = {name: [value] for name, value in US.items()} | {
        "FL_DATE": pa.array(["2023-06-14"]).cast(pa.date32()),
        "OP_UNIQUE_CARRIER": pa.array([b"UA"]),
        "TAIL_NUM": pa.nulls(1),
        "OP_CARRIER_FL_NUM": pa.array([1], pa.uint16()),
        "ORIGIN": pa.array(["ORD"], pa.large_string()),
        "DEST": pa.array(["DEN"], pa.string_view()),
        "CRS_DEP_TIME": pa.array([8 * 3_600_000], pa.time32("ms")),
        "CRS_ELAPSED_TIME": [timedelta(minutes=150)],
        "ARR_DELAY": pa.array(["-8.000"]).cast(pa.decimal128(9, 3)),
        "DEP_DELAY": pa.array([5], pa.float32()),
        "CANCELLED": [False],
        "DIVERTED": [float("nan")],
    }
    assert read.flights(parquet(typed)) == [read.flight(row(US, TAIL_NUM=""))]


def test_columns_may_lie_in_hive_folders(read, tmp_path):
    inner = row(US, FL_DATE=None, ORIGIN=None, DayofMonth="14")
    save(tmp_path / "set/year=2023/month=6/origin=ORD/part.csv", as_text([inner]) + "\n")
    save(tmp_path / "set/year=2023/month=7/origin=ORD/part.csv", ",".join(inner) + "\n")
    assert listed(read_months(tmp_path / "set")) == [read.flight(US)]


def test_in_a_lake_the_folder_decides_the_month(tmp_path):
    days = ["2023-05-31", "2023-06-14", "2022-06-14"]
    save(
        tmp_path / "month=2023-06/a.parquet",
        parquet(pd.DataFrame([US | {"FL_DATE": d} for d in days])),
    )
    ((month, flights),) = read_months(tmp_path).items()
    assert (month, flights.account.rows_used) == ("2023-06", 2)
    assert flights.account.rows_dropped == {"date out of range": 1}


def flipped(data, place):
    return data[:place] + bytes(255 - byte for byte in data[place : place + 8]) + data[place + 8 :]


BAD = {
    "cut-off bzip2": (SAVED["bzip2"][:-20], "cut off"),
    "corrupt xz": (flipped(SAVED["xz"], 200), "damaged"),
    "cut-off Zstandard": (SAVED["Zstandard"][:-20], "cut off"),
    "cut-off JSON lines": (SAVED["JSON lines of text"][:-20], "cut off"),
    "one JSON array": (json.dumps(ROWS), "one object on each line"),
    "tar": (gzip.compress(tarfile.TarInfo("a.csv").tobuf() + TEXT.encode()), "tar archive"),
    "empty": (b"", "is empty"),
    "blank": ("\ufeff\n \n", "is empty"),
    "header only": (HEADER + "\n", "no rows"),
    "Parquet without rows": (parquet(pd.DataFrame(ROWS)[:0]), "no rows"),
    "cut-off text": (TEXT[:-30], "cut off: its last line 31"),
    "cut-off gzip": (SAVED["gzip"][:-20], "cut off"),
    "cut-off ZIP": (SAVED["ZIP of several"][:-200], "cut off"),
    "cut-off Parquet": (SAVED["Parquet of text"][:-20], "cut off"),
    "corrupt gzip": (flipped(SAVED["gzip"], 200), "damaged"),
    "corrupt ZIP": (flipped(zipped({"a.csv": TEXT}, zipfile.ZIP_STORED), 900), "damaged"),
    "corrupt Parquet": (flipped(SAVED["Parquet of text"], 4), "damaged"),
    "workbook": (zipped({"xl/workbook.xml": "<x/>"}), "damaged workbook"),
    "ZIP of other tables": (zipped({"a.csv": "a,b\n1,2\n"}), "a.csv: it has no column"),
    "ZIP with one bad table": (zipped({"a.csv": TEXT, "b.csv": TEXT[:-30]}), "b.csv: it is cut"),
    "another table": ("name,age\nAda,36\n", "Its columns are 'name', 'age'"),
    "Parquet of periods": (
        parquet(pd.DataFrame([US | {"FL_DATE": pd.Period("2023-06-14")}])),
        "column FL_DATE is of type",
    ),
    "Parquet in gzip": (gzip.compress(SAVED["Parquet of text"]), "Unpack it first"),
    "nested Parquet": (parquet(pd.DataFrame([US | {"DEST": ["DEN"]}])), "column DEST"),
    "unquoted decimal commas": (TEXT.replace(".", ","), "line 2 has 21 fields in place of 16"),
    "stray quote": (TEXT.replace('CO"\n2023-06-05', "CO\n2023-06-05"), "line 5 opens a quote"),
    "no usable date": (TEXT.replace("2023-06-", "day "), "FL_DATE is 'day 01'"),
    "no usable time": (TEXT.replace("0800", "8.333"), "CRS_DEP_TIME is '8.333'"),
    "long line": (TEXT + "x" * 70_000 + "\n" + BODY, "limit of 65,536 bytes"),
    "endless line": (gzip.compress(b"x" * 5 * 2**20), "limit of 65,536 bytes"),
}


@pytest.mark.parametrize("kind", BAD)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(read, kind):
    content, cause = BAD[kind]
    assert cause in read.refusal(content)


def test_an_error_page_saved_as_an_archive_is_called_that(read):
    assert "no zip file" in read.refusal("<html>Busy</html>", "month.zip")


@pytest.mark.parametrize(
    ("limit", "value", "ways", "cause"),
    [
        ("ROWS", 20, ["tabs", "Parquet of text", "ZIP of several"], "limit of 20 rows"),
        ("UNPACKED_BYTES", 2000, ["tabs", "gzip", "Parquet of text", "ZIP of several"], "unpacks"),
        ("AIRPORTS_IN_FILE", 0, ["tabs"], "airports of origin"),
    ],
)
def test_a_file_past_a_limit_is_refused(read, monkeypatch, limit, value, ways, cause):
    monkeypatch.setattr(limits if hasattr(limits, limit) else flight_limits, limit, value)
    for way in ways:
        assert cause in read.refusal(SAVED[way])


@pytest.mark.parametrize("pack", [gzip.compress, lambda data: zipped({"a.csv": data})])
def test_a_file_that_unpacks_out_of_all_proportion_is_refused(read, monkeypatch, pack):
    monkeypatch.setattr(limits, "FREE_BYTES", 2**20)
    assert "200 times its size" in read.refusal(pack(TEXT.encode() + (b" " * 999 + b"\n") * 2**12))


@pytest.mark.parametrize("line", ["\n", "a line that is no row\n"])
def test_a_flood_of_lines_that_are_no_rows_is_refused(read, monkeypatch, line):
    monkeypatch.setattr(limits, "STRAY_LINES", 1000)
    assert len(read.month(TEXT + line * 900).table) == len(ROWS)
    assert "lines are no rows" in read.refusal(TEXT + line * 2000)
