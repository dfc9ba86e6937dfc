import os
import subprocess
import sys

import pytest

from rngc_io.errors import InputError
from rngc_io.flights.discover import discover
from rngc_io.storage import locate, write

pytest_plugins = ["tests.parts.fixtures"]

NAMES = ["a/day=2/x.CSV", "a/day=10/x.csv.gz", "b [1].zip", "c.parquet"]
OTHERS = [".hidden.csv", "a/_SUCCESS", "a/_temporary/x.csv", "README.md", "~$c.csv"]


@pytest.fixture
def found(place):
    fs, root = locate(place)
    for name in NAMES + OTHERS:
        write(fs, f"{root}/{name}", b"x")

    def found(*inputs):
        files = discover([f"{place}/{each}" for each in inputs])
        return [file.url.removeprefix(f"{place}/") for file in files]

    return found


def test_files_folders_and_globs_come_in_the_order_given_and_then_by_name(found):
    assert found("") == NAMES
    assert found("c.parquet", "a") == [NAMES[3], *NAMES[:2]]
    assert found("a/*") == found("**/x.*") == NAMES[:2]
    assert found("b [1].zip", "README.md") == ["b [1].zip", "README.md"]
    assert found("a", NAMES[0]) == [NAMES[1], NAMES[0]]


def test_an_input_that_gives_no_file_is_refused(found):
    for nothing in ("absent.csv", "*.tsv", "c.parquet/x"):
        with pytest.raises(InputError, match="no such file"):
            found("a", nothing)
    with pytest.raises(InputError, match="is empty"):
        discover([""])


def test_a_folder_without_flight_files_is_refused(tmp_path):
    with pytest.raises(InputError, match="holds no flight files"):
        discover([str(tmp_path)])


def test_the_stamp_follows_a_link_to_its_target(tmp_path):
    target = tmp_path / "target"
    target.write_text("a")
    (tmp_path / "link.csv").symlink_to(target)
    (before,) = discover([str(tmp_path)])
    os.utime(target, (1, 1))
    assert discover([str(tmp_path)])[0].stamp != before.stamp


def test_looking_for_files_imports_nothing_heavy():
    code = "import sys, rngc_io.flights.discover; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "pyarrow", "pandas"} & set(modules)
