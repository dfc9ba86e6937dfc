"""A month that lacks much never looks sound."""

import pytest

from rngc_io.flights.gaps import lacking_shares
from rngc_io.output.lacking import lacking_warning
from tests.io.flights.files import ANAC, as_text, read_months, save, us_rows

SOUND = us_rows(700, OP_UNIQUE_CARRIER="DL", TAIL_NUM="", ORIGIN="MSP")
UNITED = {"airline UA": 0.6, "airport ORD": 0.6}
NO_ARRIVAL = {"ARR_DELAY": "", "ARR_TIME": ""}


def united(**changes):
    return [*SOUND, *us_rows(40), *us_rows(60, 41, **changes)]


@pytest.mark.parametrize(
    "changes",
    [
        NO_ARRIVAL,
        {"ARR_DELAY": "?"},
        {"CRS_DEP_TIME": "0", "CRS_ARR_TIME": "0", "DEP_TIME": ""} | NO_ARRIVAL,
    ],
    ids=["no outcome", "unreadable", "no schedule"],
)
def test_dropped_flights_and_those_with_no_outcome_are_lacking(read, changes):
    assert lacking_shares(read.month(united(**changes))) == UNITED


def test_repeats_cancellations_and_a_small_airports_few_flights_are_no_lack(read):
    rows = united(CANCELLED="1") * 2 + us_rows(3, 900, ORIGIN="ASE", **NO_ARRIVAL)
    assert lacking_shares(read.month(rows)) == {}


def test_extra_flights_are_no_lack(read):
    extra = ANAC | {"Partida Prevista": "", "Chegada Prevista": ""}
    assert lacking_shares(read.month([ANAC, *[extra] * 50])) == {}


def test_lines_that_name_no_airline_are_lacking_from_the_whole_month(read):
    month = read.month(as_text(us_rows(200)) + "broken,line\n" * 50)
    assert lacking_shares(month) == {"all airlines": 0.2}


def test_overlapping_files_do_not_multiply_a_lack_and_a_correction_ends_it(tmp_path):
    files = [save(tmp_path / f"{n}.csv", united(ARR_DELAY="?")) for n in range(3)]
    assert lacking_shares(read_months(*files)["2023-06"]) == UNITED
    files.append(save(tmp_path / "3.csv", united()))
    assert lacking_shares(read_months(*files)["2023-06"]) == {}


def test_the_warning_names_airlines_first_and_takes_pairs():
    pairs = [("airport DFW", 0.8), ("airline AA", 0.72), ("airport MIA", 0.3), ("airport X", 0.2)]
    warning = lacking_warning("1995-12", pairs)
    assert "(72% for airline AA, 80% for airport DFW, 30% for airport MIA and 1 more)" in warning
    assert lacking_warning("1995-12", None) is lacking_warning("1995-12", {}) is None
