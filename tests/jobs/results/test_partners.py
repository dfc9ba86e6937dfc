"""Groups and brands, from the settings to each answer, in the tables of `analyse`."""

import pandas as pd
import pytest

import rngc_jobs
from rngc_io.errors import InputError
from tests.parts.flights import QUICK, flights


@pytest.fixture(scope="module")
def tables():
    rows = flights("2006-03", 8, airlines={"UA": 3, "OO": 2, "AA": 2}).to_pandas()
    sold_by_united = (rows["airline"] == "UA") | (rows["airline"] == "OO") & (rows.index % 2 == 0)
    rows["brand"] = rows["airline"].mask(sold_by_united, "UA")
    changes = {"groups": {"United": ("OO", "UA")}, "airline_names": {"OO": "Our partner"}}
    return rngc_jobs.analyse(rows, QUICK.model_copy(update=changes))


def test_the_scorecard_keeps_them_apart_from_the_airlines(tables):
    answer, every = rngc_jobs.airlines(tables), tables.flights
    airlines = answer["airlines"].set_index("airline")
    assert airlines["flights"].to_dict() == every["airline"].value_counts().to_dict()
    assert airlines.loc[["OO", "UA"], "name"].tolist() == ["Our partner", "United Airlines"]
    groups = answer["groups"].set_index("stratum")["flights"]
    assert groups["United"] == every["airline"].isin(["UA", "OO"]).sum()
    assert groups["brand:UA"] == (every["brand"] == "UA").sum() < groups["United"]
    for name in ("United", "brand:UA"):
        own = rngc_jobs.airlines(tables, airline=name.lower())
        assert set(own["airlines"]["airline"]) == {"UA", "OO"}
        assert own["total"]["flights"] == groups[name]
        assert rngc_jobs.explain(tables, airline=name)["arrivals"]["flights"] == groups[name]


@pytest.mark.parametrize(
    "stratum, members", [("all", {"AA", "OO", "UA"}), ("United", {"OO", "UA"})]
)
def test_an_airport_lists_no_flight_twice_and_a_group_has_links(tables, stratum, members):
    target = tables.edges.query("stratum == @stratum")["target"].iloc[0]
    answer = rngc_jobs.explain(tables, target, airline=stratum)
    assert set(answer["airlines"]["airline"]) == members
    assert answer["airlines"]["flights"].sum() == answer["arrivals"]["flights"]
    assert isinstance(answer["sources"], pd.DataFrame)
    assert answer["sources"]["link"].notna().any()


def test_a_wrong_group_gets_the_right_ones(tables):
    with pytest.raises(InputError, match=r"Did you mean United.*There are: all, UA, .*brand:UA"):
        rngc_jobs.flights(tables, airline="Untied")
    with pytest.raises(TypeError, match="output folder or the result"):
        rngc_jobs.airlines(tables.flights)
