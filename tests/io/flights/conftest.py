import pytest

from tests.io.flights.files import Reader


@pytest.fixture
def read(tmp_path):
    return Reader(tmp_path)
