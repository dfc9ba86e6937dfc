"""Downloads, from a server on loopback that names and withholds archives as the agency's does."""

import io
import threading
import zipfile
from datetime import date
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from rngc_io import bts
from rngc_io.errors import InputError, RunError
from tests.io.flights.files import US, as_text, listed, read_months
from tests.parts.processes import rngc

PATH = "/PREZIP/On_Time_Reporting_Carrier_On_Time_Performance_1987_present_{}.zip"
TODAY = date(2025, 4, 10)


def archive(month):
    data, day = io.BytesIO(), date(*map(int, month.split("_")), 14)
    with zipfile.ZipFile(data, "w") as packed:
        text = as_text([US | {"FL_DATE": day, "CITY": "Mayagüez"}]).replace("\n", ",\n")
        packed.writestr(f"On_Time_(1987_present)_{month}.csv", text.encode("latin-1"))
        packed.writestr("readme.html", "<html></html>")
    return data.getvalue()


class Agency(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        month = next((m for m in self.server.published if self.path == PATH.format(m)), None)
        fault = self.server.faults.pop(0) if self.server.faults else None
        if fault == "hang up":
            return
        if not month and self.server.pages_for_missing:
            month, fault = "2000_1", "page"
        if isinstance(fault, int) or not month:
            self.send_error(fault or 404)
            return
        body = archive(month)
        body = {"page": b"<html>Busy</html>", "corrupt": body.replace(b"ORD", b"ORB")}.get(
            fault, body
        )
        self.send_response(200)
        if fault != "cut, no length":
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:100] if str(fault).startswith("cut") else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def agency():
    with HTTPServer(("127.0.0.1", 0), Agency) as server:
        server.published, server.faults, server.requests = ["2024_12", "2025_1", "2025_2"], [], []
        server.pages_for_missing = False
        server.url = f"http://127.0.0.1:{server.server_port}/PREZIP"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def fetch(agency, tmp_path):
    def fetch(*months, **options):
        server = bts.Server(agency.url, pauses_seconds=(0, 0), **options)
        return [(f.month, f.downloaded) for f in bts.fetch(months, tmp_path, server, TODAY)]

    return fetch


def test_a_range_is_downloaded_once_with_progress_and_can_be_read(fetch, agency, tmp_path):
    seen = []
    fetched = fetch("2024-12..2025-01", on_bytes=lambda *step: seen.append(step))
    assert fetched == [("2024-12", True), ("2025-01", True)]
    assert seen[-1] == ("2025-01", len(archive("2025_1")), len(archive("2025_1")))
    assert fetch("2025-01", "2024-12") == [("2024-12", False), ("2025-01", False)]
    assert len(agency.requests) == 2
    assert [flight["month"] for flight in listed(read_months(tmp_path))] == ["2024-12", "2025-01"]


@pytest.mark.parametrize("fault", [503, 429, "hang up", "cut", "cut, no length", "page", "corrupt"])
def test_a_transient_fault_is_retried_and_leaves_no_bad_file(fetch, agency, tmp_path, fault):
    agency.faults = [fault] * 5
    with pytest.raises(RunError, match="Cannot download 2025-01"):
        fetch("2025-01")
    assert not list(tmp_path.iterdir())
    assert fetch("2025-01") == [("2025-01", True)]
    assert len(agency.requests) == 6


def test_a_lasting_refusal_is_not_retried(fetch, agency):
    agency.faults = [403]
    with pytest.raises(RunError, match="403"):
        fetch("2025-01")
    assert len(agency.requests) == 1


def test_an_unpublished_month_is_an_error_that_holds_up_no_other(fetch, tmp_path):
    with pytest.raises(InputError, match=r"Not published: 1995-05, 2025-03, 2025-04\."):
        fetch("1995-05", "2025-02..2025-04")
    assert list(read_months(tmp_path)) == ["2025-02"]


def test_a_busy_page_leaves_no_hole_behind_the_latest_month(fetch, agency):
    fetch("2024-12")
    agency.faults = ["page"]
    assert fetch("latest") == [("2025-01", True), ("2025-02", True)]


@pytest.mark.parametrize("pages", [False, True])
def test_latest_starts_with_the_newest_month_and_then_brings_what_is_new(fetch, agency, pages):
    agency.pages_for_missing = pages
    agency.published = ["2024_11", "2024_12"]
    assert fetch("latest") == [("2024-12", True)]
    assert fetch("latest") == []
    agency.published += ["2025_1", "2025_2"]
    assert fetch("latest") == [("2025-01", True), ("2025-02", True)]


def test_half_a_file_under_the_archives_name_is_downloaded_again(fetch, tmp_path):
    (tmp_path / PATH.format("2025_2").rpartition("/")[2]).write_bytes(archive("2025_2")[:99])
    assert fetch("latest") == [("2025-02", True)]
    assert list(read_months(tmp_path)) == ["2025-02"]


@pytest.mark.parametrize("wrong", ["2025-13", "2025-03..2025-01", "May", "2025-01.."])
def test_a_wrong_month_is_refused_before_any_request(fetch, agency, wrong):
    with pytest.raises(InputError, match="no month or range"):
        fetch("2025-01", wrong)
    assert not agency.requests


def test_the_command_tells_what_it_did_and_exits_by_the_cause(agency, tmp_path):
    options = "--to", tmp_path, "--base-url", agency.url
    done = rngc("fetch", "bts", "2025-01", "1995-01", *options)
    assert (done.returncode, done.stdout.split(":")[0]) == (2, "2025-01 downloaded")
    assert "Not published: 1995-01" in done.stderr
    done = rngc("fetch", "bts", "latest", "--table", "marketing", *options)
    assert (done.returncode, done.stdout) == (0, "Nothing new is published yet.\n")
    assert "Marketing_Carrier_On_Time_Performance_Beginning_January_2018_" in agency.requests[-1]
