import pandas as pd
import pytest

from rngc_jobs.validate import links
from rngc_jobs.validate.months import ROUTE


def routes(arrived):
    rows = [("all", str(place), "B", flights) for place, flights in enumerate(arrived)]
    return pd.DataFrame(rows, columns=[*ROUTE, "arrived"])


def test_the_naive_rule_names_as_many_of_each_stratums_busiest_routes():
    table = pd.concat([routes([5, 9, 7]), routes([3, 1]).assign(stratum="AA")], ignore_index=True)
    named = links.named_links({"routes": table, "edges": table[:2]})
    assert named[links.NAIVE].tolist() == [("all", "1", "B"), ("all", "2", "B")]


def test_traffic_alone_makes_no_link_carry_more():
    """Busy routes carry more on each flight, and are more often links, which carry double."""
    sizes = [20 * (1 + place // 10) for place in range(100)]
    flights = routes(sizes).set_index(ROUTE)["arrived"]
    linked = pd.Series([place % 10 <= place // 12 for place in range(100)], flights.index)
    sides = links.at_equal_traffic(flights**2 * (1 + linked), flights, flights.index[linked]).sum()
    assert sides["equal_linked"] / sides["equal_others"] == pytest.approx(2)
