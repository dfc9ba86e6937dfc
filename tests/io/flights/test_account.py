"""Every row is used or dropped for a reason, and a month with too many bad ones is refused."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from rngc_io.errors import InputError
from rngc_io.flights import limits
from rngc_io.flights.month import check
from tests.io.flights.files import OWN, US, as_text, row, us_rows, utc

NEVER_LEFT = dict.fromkeys(["DEP_TIME", "DEP_DELAY", "ARR_TIME", "ARR_DELAY"], "")


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"CRS_DEP_TIME": "0", "CRS_ARR_TIME": "0000", **NEVER_LEFT}, "no schedule"),
        ({"CRS_DEP_TIME": "", "CRS_ARR_TIME": "", **NEVER_LEFT}, "no schedule"),
        *(({"FL_DATE": day}, "unreadable date") for day in ("2023-06-31", "soon", "", "2023-6")),
        *(({"CRS_DEP_TIME": t}, "unreadable time") for t in ("0860", "2401", "-5", "8.5", "25:00")),
        ({"CRS_ARR_TIME": "x", "CRS_ELAPSED_TIME": ""}, "unreadable time"),
        *(({"ARR_DELAY": late}, "unreadable delay") for late in ("late", "inf", "#REF!", "1-2")),
        ({"DEP_DELAY": "?"}, "unreadable delay"),
        ({"CANCELLED": "maybe"}, "unreadable flag"),
        ({"OP_UNIQUE_CARRIER": "U" * 65}, "unreadable airline"),
        ({"OP_UNIQUE_CARRIER": "#REF!"}, "unreadable airline"),
        ({"ORIGIN": ""}, "unreadable airport"),
        ({"DEST": "D\tN"}, "unreadable airport"),
        ({"DEST": "QQQ"}, "unknown airport"),
        *(({"FL_DATE": f"{year}-06-14"}, "date out of range") for year in ("2206", "0023", "9999")),
        ({"CRS_ARR_TIME": "", "CRS_ELAPSED_TIME": "99999"}, "impossible schedule"),
        *(({"ARR_DELAY": late}, "impossible delay") for late in ("-1440", "1e30", "99999")),
    ],
    ids=str,
)
def test_a_bad_row_is_dropped_with_its_reason_and_an_example(read, changes, reason):
    flights = read.month([*us_rows(2, 2), row(US, **changes), *us_rows(2, 4)])
    account = flights.account
    assert (account.rows_read, account.rows_used, len(flights.table)) == (5, 4, 4)
    assert account.rows_dropped == {reason: 1}
    name, value = next(iter(changes.items()))
    assert account.examples[reason].startswith("flights.csv, line 4: ")
    assert f"{name} is {value[:60]!r}" in str(account)


@pytest.mark.parametrize("year", ["2206", "2071", "1017"])
@pytest.mark.parametrize("column", [name for name in OWN if "_" in name])
def test_one_mistyped_year_never_stretches_a_month(read, column, year):
    rows = [row(OWN, tail=f"B{n}") for n in range(2, 6)]
    months = read.months([*rows, OWN | {column: OWN[column].replace("2017", year)}])
    assert sum(flights.account.rows_read for flights in months.values()) == 5
    times = [t for f in months.values() for c in f.table.columns[6:10] for t in c.to_pylist() if t]
    assert utc("2017-03-03T23:00") <= min(times) < max(times) <= utc("2017-03-04T02:25")


def test_examples_give_the_line_below_titles_gaps_and_broken_lines(read):
    lines = as_text([each | {"NOTE": "-"} for each in us_rows(9)]).splitlines()
    lines[2] = lines[2].replace(",-8.00", "")
    lines[3] = lines[3][:-1] + '"two\nlines"'
    lines[5] = lines[5].replace("DEN", "")
    account = read.month("Title\n" + "\n\n".join(lines) + "\n").account
    assert account.rows_dropped == {"wrong number of fields": 1, "unreadable airport": 1}
    assert "line 6 has 15 fields in place of 16" in account.examples["wrong number of fields"]
    assert "line 13: " in account.examples["unreadable airport"]


def test_a_month_is_refused_past_a_quarter_of_its_scheduled_flights(read):
    extra = us_rows(20, 100, CRS_DEP_TIME="0", CRS_ARR_TIME="0", **NEVER_LEFT)
    check("2023-06", read.month(us_rows(6) + us_rows(2, 10, ARR_DELAY="x") + extra))
    with pytest.raises(InputError, match=r"(?s)2023-06 is refused: 2 of its 7 .*ARR_DELAY is 'x'"):
        check("2023-06", read.month(us_rows(5) + us_rows(2, 10, ARR_DELAY="x") + extra))
    with pytest.raises(InputError, match="no scheduled flights"):
        check("2023-06", read.month(extra))


def test_repeated_rows_do_not_count_as_unreadable(read):
    flights = read.month([US] * 9)
    check("2023-06", flights)
    assert flights.account.rows_dropped == {"repeated flight": 8}


def test_an_unknown_airport_is_named_and_the_setting_adds_it(read):
    rows = us_rows(9) + us_rows(2, 10, ORIGIN="QQQ") + us_rows(1, 20, DEST="QQQ")
    printed = str(read.month(rows).account)
    assert "QQQ (3 rows)" in printed
    assert "[input.airports]" in printed
    added = read.flights(rows, airports={"qqq": {"time_zone": "America/New_York"}})
    assert len(added) == 12
    assert (added[0]["origin"], added[0]["scheduled_departure"]) == ("QQQ", utc("2023-06-14T12:00"))


def test_an_unknown_airport_is_kept_where_its_zone_is_not_needed(read):
    assert read.flight(row(OWN, origin="qq1"))["origin"] == "QQ1"


def test_a_month_of_airport_ids_fails_alone_until_they_are_mapped(read):
    rows = us_rows(3) + us_rows(3, FL_DATE="2023-10-14", ORIGIN="13930", DEST="11292")
    months = read.months(rows)
    check("2023-06", months["2023-06"])
    with pytest.raises(InputError, match="BTS airport id"):
        check("2023-10", months["2023-10"])
    mapped = read.flights(rows, airports={"13930": {"code": "ORD"}, "11292": {"code": "den"}})
    assert [(f["origin"], f["destination"]) for f in mapped] == [("ORD", "DEN")] * 6


def test_a_month_with_too_many_airports_is_refused(read):
    rows = [OWN | {"origin": f"X-{n}"} for n in range(limits.AIRPORTS + 1)]
    check("2017-03", read.month(rows[2:]))
    with pytest.raises(InputError, match="airports, and the limit is 5,000"):
        check("2017-03", read.month(rows))


JUNK = st.text("0123456789-/:.,+ TZe()", max_size=20) | st.text(max_size=8) | st.floats().map(str)


@settings(max_examples=50, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from([US, row(US, ARR_DELAY=None, CRS_ELAPSED_TIME=None), OWN]), st.data())
def test_no_junk_in_one_row_costs_another_row_or_goes_uncounted(read, base, data):
    junk = data.draw(st.dictionaries(st.sampled_from(list(base)), JUNK, min_size=1, max_size=3))
    junk = {name: text.replace("\r", "") for name, text in junk.items()}
    good = [base | {"flight_number" if base is OWN else "OP_CARRIER_FL_NUM": n} for n in range(8)]
    months = read.months([*good, good[0] | junk], date_order="month-first").values()
    assert sum(flights.account.rows_read for flights in months) == 9
    assert sum(len(flights.table) for flights in months) >= 8
