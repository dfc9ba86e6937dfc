from collections import Counter
from zoneinfo import ZoneInfo

import pytest

from rngc_configs.inputs import InputSettings
from rngc_io.errors import InputError
from rngc_jobs.results.explain import month_holding
from rngc_jobs.results.output import Output
from rngc_jobs.results.text.layout import aircraft
from tests.jobs import planted
from tests.jobs.results.asking import answered, columns, listed, prose, said, sql

APRIL = "month = '2024-04' and stratum = 'all'"


@pytest.mark.parametrize("airline", ["all", "S1"])
def test_sources_and_targets_are_the_routes_by_minutes(out, airline):
    text = said("explain", out, "ord", "--month", "2024-4", "--airline", airline.lower())
    for heading, end, other in (("comes", "target", "source"), ("goes", "source", "target")):
        rows = sql(
            out,
            f"select {other}, delay_minutes from routes where month = '2024-04' and "
            f"stratum = '{airline}' and {end} = 'ORD' order by 2 desc limit 10",
        )
        expected = [(code, f"{minutes:,.0f}") for code, minutes in rows]
        assert [(row[0], row[2]) for row in listed(text, f"Delay {heading}")] == expected != []


def test_it_opens_with_the_three_shares(out):
    (shares,) = sql(
        out,
        "select sum(carried_minutes) / sum(delay_minutes), sum(ground_minutes) / sum(delay_minutes)"
        f" from routes where {APRIL} and target = 'ORD'",
    )
    second_line = said("explain", out, "ORD", "--month", "2024-04").splitlines()[1]
    assert "{:.0%} came with the aircraft, {:.0%} arose on".format(*shares) in second_line


def test_hours_and_airlines_equal_a_count_of_the_flights(out):
    hours, airlines = Counter(), Counter()
    for flight in planted.simulated()[0].to_pylist():
        if flight["destination"] == "ORD" and flight["actual_arrival"]:
            due = flight["scheduled_arrival"]
            late = max((flight["actual_arrival"] - due).total_seconds() / 60, 0)
            hours[f"{due.astimezone(ZoneInfo('America/Chicago')):%H}:00"] += late
            airlines[flight["airline"]] += late
    answer = answered("explain", out, "ORD", "--month", "2024-04")
    assert dict(columns(answer["hours"], "hour", "delay_minutes")) == pytest.approx(hours)
    assert answer["hours"][0]["hour"] == hours.most_common()[0][0]
    assert dict(columns(answer["airlines"], "airline", "delay_minutes")) == pytest.approx(airlines)


def test_a_day_chooses_its_month_and_all_of_its_lists_add_up(out):
    answer = answered("explain", out, "ORD", "--day", "2024-4-9")
    where = f"{APRIL} and airport = 'ORD' and date = '2024-04-09'"
    ((minutes,),) = sql(out, f"select delay_minutes from days where {where}")
    assert answer["arrivals"]["delay_minutes"] == minutes > 0
    for name in ("sources", "hours", "airlines"):
        assert sum(row["delay_minutes"] for row in answer[name]) == pytest.approx(minutes)
    worst = answer["days"][0]["date"]
    assert "it was the worst of 30 days" in prose("explain", out, "ORD", "--day", worst)


def test_what_an_airport_caused_and_suffered_adds_up_over_a_period(out):
    answer = answered("explain", out, "ORD", "--month", "2024-Q2")
    ((suffered, born, knock_on),) = sql(
        out,
        "select sum(delay_minutes), sum(born_minutes), sum(knock_on_minutes) from airports "
        "where stratum = 'all' and airport = 'ORD'",
    )
    assert (answer["born_minutes"], answer["knock_on_minutes"]) == pytest.approx((born, knock_on))
    for name in ("sources", "caused_by", "hours"):
        assert sum(row["delay_minutes"] for row in answer[name]) == pytest.approx(suffered)
    assert sum(row["knock_on_minutes"] for row in answer["lands_at"]) == pytest.approx(knock_on)
    assert len(answer["days"]) == len({row["date"] for row in answer["days"]}) == 91
    assert answer["airlines"] == []  # June was run without them, so their sums would be short.
    ranking = answered("explain", out, "--month", "2024-Q2")["spreaders"]
    assert ranking[answer["spread_rank"] - 1]["airport"] == "ORD"


def test_top_sets_the_number_of_rows(out):
    assert len(listed(said("explain", out, "ORD"), "Worst days")) == 10
    assert len(listed(said("explain", out, "ORD", "--top", 12), "Worst days")) == 12
    assert len(answered("explain", out, "ORD")["days"]) == 30
    assert len(answered("explain", out, "ORD", "--top", 2)["sources"]) == 2


def test_a_link_that_is_not_found_again_stands_beside_its_minutes(out):
    source, target = next(iter(planted.simulated()[1]))
    where = f"stratum = 'all' and source = '{source}' and target = '{target}'"
    april, may, _ = sql(out, f"select delay_minutes from routes where {where} order by month")
    text = said("explain", out, target, "--month", "2024-05")
    expected = [f"{source}-{target}", f"{april[0]:,.0f}", f"{may[0]:,.0f}", "2", "of", "3"]
    assert expected in listed(text, "Links of 2024-04 that are not confirmed")
    latest = answered("explain", out, target)
    assert latest["month"] == "2024-06"
    assert (source, "new", 2) in columns(latest["sources"], "source", "link", "months_found")


def test_links_without_flights_stand_apart_and_noise_gets_a_warning(tmp_path):
    flights, _ = planted.simulated()
    flown = set(columns(flights.to_pylist(), "origin", "destination"))
    codes = sorted({code for code, _ in flown})
    source, target = next((s, t) for s in codes for t in codes if s != t and (s, t) not in flown)
    out = planted.publish(tmp_path, flights, "2024-04", {(source, target): (3,)}, airlines=False)
    text = said("explain", out, target)
    assert [row[:2] for row in listed(text, "Links with no")] == [[f"{source}-{target}", "3"]]
    assert source not in [row[0] for row in listed(text, "Delay comes")]
    assert "Warning: Read with care" in text
    assert "phantom routes" in text


def test_months_of_other_settings_are_not_compared_without_a_word(tmp_path):
    other = {"max_lag": 3}
    for month, run in (("2024-04", {"deciding": other, "version": "0.0.1"}), ("2024-05", {})):
        flights, links = planted.simulated(month)
        planted.publish(tmp_path, flights, month, links, airlines=False, **run)
    for question in (["explain", tmp_path, "ORD"], ["compare", tmp_path, "2024-04", "2024-05"]):
        text = prose(*question)
        assert "max_lag = 3, not 6" in text
        assert "rngc 0.0.1" in text
    assert "Warning" not in said("explain", tmp_path, "ORD", "--month", "2024-04")


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["ORF"], "ORF is no airport in 2024-06, all airlines. Did you mean ORD?"),
        (["ORD", "--month", "2024-12"], "There are: 2024-04, 2024-05, 2024-06"),
        (["ORD", "--airline", "S1"], "S1 is no airline in 2024-06"),
        (["ORD", "--day", "2024-04-31"], "no date. Write it like 2006-05-25"),
        (["ORD", "--day", "2024-07-01"], "No month 2024-07 is published"),
        (["ORD", "--day", "2024-04-02", "--month", "2024-05"], "is not in 2024-05"),
    ],
)
def test_a_wrong_name_gets_the_right_ones(out, arguments, message):
    with pytest.raises(InputError, match=message):
        said("explain", out, *arguments)


def test_a_folder_without_results_is_refused(tmp_path):
    with pytest.raises(InputError, match="no published months"):
        said("explain", tmp_path / "absent", "ORD")


def test_an_airport_that_was_skipped_says_why(tmp_path):
    flights, _ = planted.simulated()
    out = planted.publish(tmp_path, flights[:1], "2024-04", {}, window=3)
    for end in ("origin", "destination"):
        text = prose("explain", out, flights[end][0].as_py())
        assert "3 months to 2024-04" in text
        assert "not searched for links: arrivals in fewer than 60 hours" in text
    with pytest.raises(InputError, match="No flight was due"):
        said("explain", out, flights["origin"][0].as_py(), "--day", "2024-03-05")


def test_hours_of_a_zone_between_the_full_hours_start_at_half_past(tmp_path):
    settings = InputSettings(airports={"ORD": {"time_zone": "Asia/Kolkata"}})
    out = planted.publish(tmp_path, planted.simulated()[0], "2024-04", {}, False, settings)
    assert {row["hour"][3:] for row in answered("explain", out, "ORD")["hours"]} == {"30"}


def test_a_code_cannot_steer_the_terminal(tmp_path):
    out = planted.odd_month(tmp_path)
    for text in (said("explain", out, "=1+1", "--top", 99), said("buffers", out, "--top", 999)):
        assert "\\x1b[31mÅ" in text
        assert "\x1b" not in text


def test_a_day_is_found_in_a_window_that_is_longer_than_the_latest(tmp_path):
    for month, flown, window in (("2024-05", "2024-04", 2), ("2024-06", "2024-06", 1)):
        planted.publish(tmp_path, planted.simulated(flown)[0][:200], month, {}, False, None, window)
    assert month_holding("2024-04-01", Output.of(tmp_path)) == "2024-05"


def test_a_few_known_tails_are_not_rounded_away():
    assert aircraft(0.003).startswith("For over 99% of the turns")
