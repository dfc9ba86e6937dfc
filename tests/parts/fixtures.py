"""Fixtures for the real parts. A test module names this one in `pytest_plugins`."""

import pytest

from rngc_configs.settings import Settings
from rngc_jobs.cluster import connect
from tests.parts.s3 import s3_server


@pytest.fixture(scope="session")
def s3(tmp_path_factory):
    with s3_server(tmp_path_factory.mktemp("s3")) as server:
        yield server


@pytest.fixture(params=["disk", "s3"])
def place(request, tmp_path):
    """A folder that does not exist yet, on each kind of store."""
    if request.param == "s3":
        return request.getfixturevalue("s3").folder()
    return str(tmp_path / "a [folder]")


@pytest.fixture(scope="module")
def client():
    with connect(Settings(workers=2)) as connected:
        yield connected
