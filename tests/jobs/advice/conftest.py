import pytest

from tests.jobs import planted

MONTHS = ["2024-04", "2024-05", "2024-06"]


@pytest.fixture(scope="session")
def timetable(tmp_path_factory):
    """An output of three months with one timetable."""
    out = tmp_path_factory.mktemp("out")
    for month in MONTHS:
        planted.publish(out, planted.simulated(month)[0], month, {})
    return str(out)
