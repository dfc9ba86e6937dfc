import pytest

from tests.jobs import planted


@pytest.fixture(scope="session")
def out(tmp_path_factory):
    return planted.three_months(tmp_path_factory.mktemp("out"))
