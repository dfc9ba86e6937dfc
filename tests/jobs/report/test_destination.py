import shutil
from pathlib import Path

import pytest

from rngc_io.errors import InputError
from rngc_jobs.report.build import write_report

RELEASED = Path(__file__).parents[2] / "parts" / "format_1" / "out"


def test_a_name_that_promises_another_format_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"end .*x\.pdf in \.html"):
        write_report(str(RELEASED), str(tmp_path / "x.pdf"))
    assert not list(tmp_path.iterdir())


def test_by_default_only_an_earlier_report_is_replaced(tmp_path):
    out = str(shutil.copytree(RELEASED, tmp_path / "out"))
    page = Path(write_report(out))
    assert write_report(out) == str(page)
    page.write_text("<p>My own notes</p>")
    with pytest.raises(InputError, match=r"report\.html was not written by rngc"):
        write_report(out)
    assert page.read_text() == "<p>My own notes</p>"
