import gzip

import pandas as pd
import pytest

from rngc_io.errors import InputError
from rngc_io.plans import COLUMNS, read_plan, with_airports_of

HEADER = "airline,flight_number,source,target,shift_minutes\n"
CLEAN = HEADER + "WN,123,MDW,HOU,-5\nWN,1204,HOU,NAN,10\n"
ROWS = [["WN", "123", "MDW", "HOU", -5], ["WN", "1204", "HOU", "NAN", 10]]


def read(tmp_path, content, **options):
    (file := tmp_path / "plan.csv").write_bytes(
        content.encode() if type(content) is str else content
    )
    return read_plan(file, **options)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig").replace(b"\n", b"\r\n"),
        gzip.compress(CLEAN.encode(), mtime=0),
        CLEAN + CLEAN,
        "Summer plan;;;;;\n\nShift Minutes;Airline;Flight Number;Note;SOURCE;Target\n"
        "−5,0;wn;0123;été;mdw; hou\n;;;;;\n+10;WN;1.204;;HOU;nan\n",
        (HEADER[:-1] + ",note\nWN,123.0,MDW,HOU,(5),été\nWN,WN 1204,'HOU,NAN,10.0,").encode(
            "cp1252"
        ),
    ],
)
def test_a_plan_reads_the_same_however_it_was_saved(tmp_path, content):
    assert read(tmp_path, content)[COLUMNS].to_numpy().tolist() == ROWS


def test_utf_16_is_read_once_it_is_named(tmp_path):
    content = CLEAN.replace(",", "\t").encode("utf-16")
    with pytest.raises(InputError, match="add --encoding utf-16"):
        read(tmp_path, content)
    assert read(tmp_path, content, encoding="utf-16")[COLUMNS].to_numpy().tolist() == ROWS


def test_a_data_frame_reads_as_its_file_does():
    frame = pd.DataFrame(ROWS, columns=COLUMNS).astype({"flight_number": float})
    assert read_plan(frame)[COLUMNS].to_numpy().tolist() == ROWS
    assert read_plan(frame[:0]).empty


@pytest.mark.parametrize(
    "content, message",
    [
        ("", "it is empty"),
        ("airline,flight_number,source,to\nWN,1,MDW,HOU\n", "it lacks target, shift_minutes"),
        (HEADER[:-1] + ",Shift minutes\n", "two columns called shift_minutes"),
        (CLEAN + "WN,5,MDW,HOU,soon\n", "line 4 has 'SOON' for shift_minutes"),
        (CLEAN + "WN,5,MDW,HOU,\n", "line 4 has '' for shift_minutes"),
        (CLEAN + "WN,5,MDW,HOU,9999\n", "up to 1440 either way"),
        (CLEAN + "WN,#REF!,MDW,HOU,5\n", "line 4 has '#REF!' for flight_number"),
        (CLEAN + "WN,5,MDW,HOU,2,5\n", "line 4 has 6 fields in place of 5"),
        (CLEAN + "wn,0123,MDW,HOU,5\n", "lines 2 and 4 give one flight two shifts"),
    ],
)
def test_a_doubtful_plan_is_refused_with_its_line(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


def test_one_flight_under_two_codes_cannot_have_two_shifts(tmp_path):
    plan = read(tmp_path, CLEAN + "WN,123,KMDW,KHOU,5\n")
    with pytest.raises(InputError, match="lines 2 and 4"):
        with_airports_of(plan, ["MDW", "HOU"])
