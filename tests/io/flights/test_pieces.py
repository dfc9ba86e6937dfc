"""A file read in pieces gives what it gives when read whole."""

import pickle

import pandas as pd
import pytest

from rngc_configs.inputs import InputSettings
from rngc_io.errors import InputError
from rngc_io.flights import reader
from rngc_io.flights.discover import discover
from tests.io.flights.files import save, us_rows

# Only the last rows prove that the dates are day-first, and only the middle ones have a delay.
ROWS = [
    *us_rows(10, 1, FL_DATE="01/06/2023", ARR_DELAY=None, TAIL_NUM=None),
    *us_rows(2, 11, FL_DATE="02/06/2023", DEST="QQQ9"),
    *us_rows(10, 13, FL_DATE="02/07/2023"),
    *us_rows(3, 23, FL_DATE="14/06/2023"),
]


def in_pieces(file):
    settings = InputSettings()
    read = [reader.read_piece(piece, settings) for piece in reader.split_file(file)]
    return reader.join_pieces(file, pickle.loads(pickle.dumps(read)), settings)


def as_parquet(rows, folder):
    pd.DataFrame(rows).to_parquet(folder / "a.parquet", row_group_size=4)
    return discover([str(folder / "a.parquet")])[0]


@pytest.mark.parametrize(("share", "count"), [(1, 1), (3, 3), (100, 7)])
def test_row_groups_join_to_the_whole_file(tmp_path, monkeypatch, share, count):
    file = as_parquet(ROWS, tmp_path)
    monkeypatch.setattr(reader, "PIECE_BYTES", file.size // share)
    assert len(reader.split_file(file)) == count
    whole, joined = reader.read_file(file, InputSettings()), in_pieces(file)
    assert list(whole) == list(joined) == ["2023-06", "2023-07"]
    for month, flights in whole.items():
        assert (joined[month].table, joined[month].account) == (flights.table, flights.account)


def test_a_text_file_is_one_piece(tmp_path, monkeypatch):
    monkeypatch.setattr(reader, "PIECE_BYTES", 10)
    (file,) = discover([str(save(tmp_path / "a.csv", us_rows(5)))])
    assert reader.split_file(file) == [reader.Piece(file)]
    assert in_pieces(file)["2023-06"].account.rows_used == 5


def test_a_refusal_of_the_joined_pieces_names_the_file(tmp_path, monkeypatch):
    monkeypatch.setattr(reader, "PIECE_BYTES", 10)
    with pytest.raises(InputError, match=r"a\.parquet: none of its rows has a usable date"):
        in_pieces(as_parquet(us_rows(9, FL_DATE="soon"), tmp_path))
