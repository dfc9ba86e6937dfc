import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from scipy import stats

from rngc_io.errors import InputError
from rngc_io.tables import read_table
from rngc_jobs.results.changes import ERROR_RATE, critical_score, judge
from rngc_jobs.results.days import Daily
from rngc_jobs.validate.changes import false_alarms, power
from tests.jobs import planted
from tests.jobs.results.asking import answered, columns, listed, prose, said, sql
from tests.jobs.results.weather import days_of_flights


def two_months(rng, rows, first_days=30):
    days = days_of_flights(rng, rows, first_days + 30)
    return tuple(Daily(*(each[:, part] for each in days)) for part in np.s_[:first_days, -30:])


def test_figures_equal_those_of_the_tables(out):
    answer = answered("compare", out, "2024-04", "2024-05", "--airline", "s1")
    rate = "sum(delay_minutes) filter (month = '{0}') / sum(arrived) filter (month = '{0}')"
    both = f"{rate.format('2024-04')}, {rate.format('2024-05')} from routes where stratum = 'S1'"
    assert columns([answer["system"]], "before", "after") == sql(out, f"select {both}")
    airports = columns(answer["airports"], "airport", "before", "after")
    assert set(airports) == set(sql(out, f"select target, {both} group by all"))
    routes = columns(answer["routes"], "source", "target", "before", "after")
    assert set(routes) == set(sql(out, f"select source, target, {both} group by all"))


def test_an_airport_that_got_worse_comes_first_and_is_real(tmp_path):
    planted.publish(tmp_path, planted.simulated()[0], "2024-04", {}, airlines=False)
    may = planted.simulated("2024-05")[0]
    later = pc.add(may["actual_arrival"], pa.scalar(30 * 60, pa.duration("s")))
    arrival = pc.if_else(pc.equal(may["destination"], "MCI"), later, may["actual_arrival"])
    may = may.set_column(may.schema.get_field_index("actual_arrival"), "actual_arrival", arrival)
    planted.publish(tmp_path, may, "2024-05", {}, airlines=False)
    for months, sign in ((["2024-04", "2024-05"], "+"), (["2024-05", "2024-04"], "-")):
        text = said("compare", tmp_path, *months)
        first, *_, last = listed(text, "Airports")
        assert (first[0], first[4][0], first[-1], last[-1]) == ("MCI", sign, "real", "chance")
        assert listed(text, "Routes")[0][0] == "ORD-MCI"
        answer = answered("compare", tmp_path, *months, "--airport", "MCI")
        assert answer["on_time_share"]["real"] and not answer["cancelled_share"]["real"]
        assert (answer["on_time_share"]["high"] < 0) == (sign == "+")
        for row in answered("compare", tmp_path, *months)["routes"]:
            assert row["real"] == (not row["low"] <= 0 <= row["high"])
            assert row["low"] <= row["change"] <= row["high"]


@pytest.mark.parametrize("first_days", [30, 10])
def test_months_of_the_same_weather_seldom_have_a_real_change(first_days):
    def by_levels(pair):
        return {
            groups: [Daily(*(v.reshape(groups, 48 // groups, -1).sum(1) for v in d)) for d in pair]
            for groups in (1, 8, 48)
        }

    rng = np.random.default_rng(0)
    found = (judge(by_levels(two_months(rng, 48, first_days))) for _ in range(100))
    alarms = sum(any(rows["real"].any() for rows in levels.values()) for levels in found)
    assert stats.binomtest(alarms, 100, ERROR_RATE, "greater").pvalue > 0.05


def test_ten_more_minutes_are_found_and_few_findings_are_false():
    rng, changed, found = np.random.default_rng(0), np.arange(300) < 60, []
    for _ in range(10):
        before, (minutes, arrived) = two_months(rng, 300)
        after = Daily(minutes + 10 * arrived * changed[:, None], arrived)
        found.append(judge({"rows": (before, after)})["rows"]["real"].to_numpy())
    found = np.array(found)
    assert found[:, changed].mean() > 0.5
    assert found[:, ~changed].sum() <= ERROR_RATE * found.sum()


def test_random_halves_of_a_month_seldom_differ_and_most_planted_changes_are_found(out):
    rows = read_table(out, "route_days").to_pandas().query("stratum == 'all'")
    months = dict(list(rows.groupby("month")))
    alarms = false_alarms(months["2024-04"], "2024-04", splits=40)
    assert max(alarms.values()) <= ERROR_RATE
    found = power(months, "2024-05")
    assert min(found["found: routes"], found["found: alone"]) >= 0.5, found


def test_the_rule_of_discoveries_is_scipys():
    rng = np.random.default_rng(0)
    shuffled = rng.normal(size=(2000, 100))
    for changed in (0, 3, 60):
        scores = rng.normal(size=100) + 3.5 * (np.arange(100) < changed)
        as_large = [(np.abs(shuffled) >= abs(score)).sum() for score in scores]
        p_values = (np.array(as_large) + 1) / (shuffled.size + 1)
        expected = stats.false_discovery_control(p_values) <= ERROR_RATE
        assert ((np.abs(scores) > critical_score(scores, shuffled, ERROR_RATE)) == expected).all()


def test_an_airport_by_itself_shows_a_change_that_a_list_would_hide():
    rng, alone, in_list = np.random.default_rng(0), 0, 0
    for _ in range(20):
        before, (minutes, arrived) = two_months(rng, 100)
        after = Daily(minutes + 8 * arrived * (np.arange(100) == 0)[:, None], arrived)
        in_list += judge({"airports": (before, after)})["airports"]["real"][0]
        first = [Daily(*(values[:1] for values in days)) for days in (before, after)]
        alone += judge({"system": first})["system"]["real"][0]
    assert alone >= 12 > in_list


def test_periods_at_one_airport_have_their_shares_judged(out):
    answer = answered("compare", out, "2024-04", "2024-05..2024-06", "--airport", "kord")
    assert answer["airports"] == [{"airport": "ORD"} | answer["system"]]
    assert {row["target"] for row in answer["routes"]} == {"ORD"}
    for name, count in (("on_time_share", "on_time"), ("cancelled_share", "cancelled")):
        (before,), (after,) = sql(
            out,
            f"select sum({count}) / sum(flights) from days where stratum = 'all' and "
            "airport = 'ORD' group by month > '2024-04' order by min(month)",
        )
        row = answer[name]
        assert (row["before"], row["change"]) == pytest.approx((before, after - before))
        assert row["low"] <= row["change"] <= row["high"]


def test_windows_are_compared_by_their_own_months(out, tmp_path):
    months = {m: planted.simulated(m)[0] for m in ("2024-03", "2024-04", "2024-05")}
    for earlier, month in (("2024-03", "2024-04"), ("2024-04", "2024-05")):
        flights = pa.concat_tables([months[earlier], months[month]])
        planted.publish(tmp_path, flights, month, {}, airlines=False, window=2)
    windows, single = (answered("compare", o, "2024-04", "2024-05") for o in (tmp_path, out))
    for name in ("before", "after", "low", "flights_before", "flights_after"):
        assert windows["system"][name] == pytest.approx(single["system"][name])
    assert answered("explain", tmp_path, "ORD", "--day", "2024-03-09")["month"] == "2024-04"


def test_too_few_days_are_not_judged(tmp_path):
    for month in ("2024-04", "2024-05"):
        flights = planted.simulated(month)[0].sort_by("scheduled_departure")[:200]
        planted.publish(tmp_path, flights, month, {}, airlines=False, complete=False, days=1)
    text = prose("compare", tmp_path, "2024-04", "2024-05")
    assert "It takes 7 days on each side" in text
    assert "2024-04 is incomplete" in text


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["2024-04", "2024-4"], "Name two different ones"),
        (["2024-Q2", "2024-06"], "Both periods hold 2024-06"),
        (["2024-04", "2024-05", "--airport", "XYZ"], "XYZ is no airport"),
        (["2024-04", "May"], "May is no month"),
        (["2024-05", "2024-06", "--airline", "S1"], "S1 is no airline in 2024-06"),
    ],
)
def test_wrong_months_are_refused(out, arguments, message):
    with pytest.raises(InputError, match=message):
        said("compare", out, *arguments)


def test_windows_without_flights_of_their_own_have_nothing_to_compare(tmp_path):
    march = planted.simulated("2024-03")[0].sort_by("scheduled_departure")[:200]
    for month in ("2024-04", "2024-05"):
        planted.publish(tmp_path, march, month, {}, airlines=False, window=3)
    with pytest.raises(InputError, match="2024-04, all airlines has no flights"):
        said("compare", tmp_path, "2024-04", "2024-05")
