import os
import shutil
from pathlib import Path

import pyarrow.compute as pc
import pytest
from playwright.sync_api import sync_playwright

from rngc_jobs.report.build import write_report
from tests.jobs import planted
from tests.jobs.report.reader import Reader

# Airports that lie on top of each other on a map, or that a search might confuse.
CROWDED = {
    "ATL": "MDW", "CLE": "EWR", "DTW": "LGA", "IND": "JFK", "MCI": "DAL", "MSP": "SAN",
    "PHL": "BOS", "PHX": "LAS", "SEA": "IAH", "STL": "HOU",
}  # fmt: skip


@pytest.fixture(scope="package")
def out(tmp_path_factory):
    """April has every link. May lacks the first two, and S2 has left BOS. June lacks the second,
    and was run without airlines and with another setting."""
    out = tmp_path_factory.mktemp("out")
    for month, missing in (("2024-04", []), ("2024-05", [0, 1]), ("2024-06", [1])):
        flights, links = planted.renamed(*planted.simulated(month), CROWDED)
        if month == "2024-05":
            at_boston = (pc.field("origin") == "BOS") | (pc.field("destination") == "BOS")
            flights = flights.filter(~(at_boston & (pc.field("airline") == "S2")))
        kept = {route: links[route] for i, route in enumerate(links) if i not in missing}
        june = month == "2024-06"
        planted.publish(
            out, flights, month, kept, not june, deciding={"max_lag": 3} if june else {}
        )
    return str(out)


@pytest.fixture(scope="package")
def report(out):
    return write_report(out, month="2024-05")


@pytest.fixture(scope="package")
def released(tmp_path_factory):
    """Two months of format 1, and a month of today after them."""
    out = tmp_path_factory.mktemp("released") / "out"
    shutil.copytree(Path(__file__).parents[2] / "parts" / "format_1" / "out", out)
    flights, links = planted.simulated()
    return write_report(planted.publish(out, flights, "2024-04", links))


@pytest.fixture(scope="package")
def untailed(tmp_path_factory):
    """A month with neither links nor tail numbers, and its report."""
    flights = planted.simulated()[0]
    tails = pc.if_else(True, None, flights["tail"])
    flights = flights.set_column(flights.schema.get_field_index("tail"), "tail", tails)
    out = planted.publish(tmp_path_factory.mktemp("untailed"), flights, "2024-04", {})
    return out, write_report(out)


@pytest.fixture(scope="package")
def browser():
    name = os.environ.get("REPORT_BROWSER", "chromium")
    if not (path := shutil.which(name) or shutil.which(f"{name}-browser")):
        pytest.skip(f"{name} is not on PATH")
    with sync_playwright() as playwright:
        if "firefox" in name:
            yield playwright.firefox.launch(channel="moz-firefox", executable_path=path)
        else:
            yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="package")
def screens(browser):
    """A laptop and a phone with no network, which all tests share, and what went wrong on them."""
    problems, readers = [], {}
    fingers = browser.browser_type.name == "chromium"  # In Firefox, Playwright's tap does nothing.
    for name, width, touch in (("laptop", 1366, False), ("phone", 360, fingers)):
        size = {"width": width, "height": 768}
        page = browser.new_context(offline=True, viewport=size, has_touch=touch).new_page()
        page.on("pageerror", lambda error: problems.append(error.stack))
        page.on("console", lambda m: m.type in ("error", "warning") and problems.append(m.text))
        page.on("request", lambda r: r.url.startswith("http") and problems.append(r.url))
        readers[name] = Reader(page, touch)
    return readers, problems


@pytest.fixture
def readers(screens):
    """An error, a warning or a request to the network fails the test."""
    readers, problems = screens
    problems.clear()
    yield readers
    assert problems == []


@pytest.fixture
def laptop(readers):
    return readers["laptop"]


@pytest.fixture
def phone(readers):
    return readers["phone"]


@pytest.fixture
def touchscreen(phone):
    if not phone.touch:
        pytest.skip("only Chromium lets a test use fingers")
    return phone


@pytest.fixture(params=["laptop", "phone"])
def reader(readers, request):
    return readers[request.param]
