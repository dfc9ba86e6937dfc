"""Flights that cannot support every figure. No answer shows such a figure as 0."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pytest

from tests.jobs import planted
from tests.jobs.results.asking import answered, prose, said

CARRIED = "The carried minutes, and all that rests on them, are not given"
SPLIT = "The split into ground and air, and so where delay was born, is not given"


def sample(flights):
    return flights.filter(np.random.default_rng(0).random(len(flights)) < 0.1)


def without_departures(flights):
    place = flights.schema.get_field_index("actual_departure")
    field = flights.schema.field(place)
    return flights.set_column(place, field, pa.nulls(len(flights), field.type))


@pytest.fixture(scope="module", params=[(sample, CARRIED), (without_departures, SPLIT)])
def poor(request, tmp_path_factory):
    """A sound April and a poor May, and the reason that every answer must give."""
    spoil, reason = request.param
    out = tmp_path_factory.mktemp("poor")
    april, links = planted.simulated()
    planted.publish(out, april, "2024-04", links)
    may = spoil(planted.simulated("2024-05")[0])
    planted.publish(out, may, "2024-05", links, lacking=[("airline S1", 0.5)])
    return out, reason, pc.mode(may["flight_date"].cast(pa.int32()))[0]["mode"].cast(pa.date32())


def test_every_answer_says_why(poor):
    out, reason, day = poor
    tail = next(
        flight["tail"]
        for flight in sample(planted.simulated("2024-05")[0]).to_pylist()
        if flight["flight_date"] == day.as_py()
    )
    for command, *arguments in (
        ["airlines"],
        ["flights", "--month", "2024-Q2"],
        ["aircraft", tail, "--day", day],
        ["explain"],
        ["explain", "ORD", "--month", "2024-Q2"],
        ["explain", "ORD", "--day", day],
        ["compare", "2024-04", "2024-05"],
    ):
        text = prose(command, out, *arguments)
        assert f"2024-05: {reason}" in text
        assert "2024-05 lacks flights" in text
        assert not {"nan", "nan%", "None"} & set(text.split())
        assert reason == SPLIT or "Every turn is known" not in text
        assert any(reason in each for each in answered(command, out, *arguments)["warnings"])


def test_a_period_with_one_such_month_has_no_such_figure(poor, tmp_path):
    out, reason, _ = poor
    period = "--month", "2024-Q2"
    answer = answered("explain", out, "ORD", *period)
    assert answer["arrivals"]["delay_minutes"] > 0
    assert (answer["arrivals"]["ground_minutes"], answer["born_minutes"]) == (None, None)
    assert answer["lands_at"] == answered("explain", out, *period)["spreaders"] == []
    assert answered("compare", out, "2024-04", "2024-05")["system"]["ground_after"] is None
    lost = "carried_share" if reason == CARRIED else "departure_on_time_share"
    assert {row[lost] for row in answered("airlines", out, *period)["airlines"]} == {None}
    assert {row["born_at"] for row in answered("flights", out, *period)["flights"]} <= {None}
    said("export", out, *period, "--airports", "--to", tmp_path / "airports.csv")
    assert pd.read_csv(tmp_path / "airports.csv")["knock_on_minutes"].isna().all()
