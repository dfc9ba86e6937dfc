import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright


class Report:
    """A report that is open in the browser."""

    def __init__(self, page):
        self.page = page

    def after(self, action):
        """Do something that changes a choice, and wait until the page has followed it."""
        self.page.evaluate("document.body.ariaBusy = 'true'")
        action()
        self.page.wait_for_selector("body[aria-busy=false]")

    def choose(self, control, value):
        self.after(lambda: self.page.select_option(f"#{control}", value))

    def texts(self, selector):
        return self.page.locator(selector).all_text_contents()

    def rows(self, table):
        cells = "rows => rows.map(row => [...row.cells].map(cell => cell.firstChild.textContent))"
        return self.page.locator(f"#{table} tbody tr").evaluate_all(cells)

    def traces(self, chart, name=None):
        traces = self.page.locator(f"#{chart}").evaluate("chart => chart.data")
        return [trace for trace in traces if name is None or trace.get("name") == name]

    def arrows(self):
        return sum(len(trace["x"]) for trace in self.traces("map", "arrowheads"))


@pytest.fixture(scope="package")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Open a report with no network. An error, a warning or a request fails the test."""
    problems, contexts = [], []

    def open_report(path, address="", width=1366):
        contexts.append(browser.new_context(offline=True, viewport={"width": width, "height": 800}))
        page, url = contexts[-1].new_page(), Path(path).as_uri()
        page.on("pageerror", lambda error: problems.append(error.stack))
        page.on("console", lambda m: m.type in ("error", "warning") and problems.append(m.text))
        page.on("request", lambda r: r.url.startswith(url) or problems.append(r.url))
        page.goto(url + address)
        page.wait_for_selector("body[aria-busy=false]")
        return Report(page)

    yield open_report
    for context in contexts:
        context.close()
    assert problems == []
