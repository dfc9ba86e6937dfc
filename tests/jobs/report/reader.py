"""A reader of the report, who clicks, taps and types at places on the screen."""

import csv
import re
from decimal import ROUND_HALF_UP, Context
from functools import cache
from itertools import count
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import duckdb
import numpy as np
import pytest

VISITS = count()


class Reader:
    def __init__(self, page, touch):
        self.page, self.touch = page, touch

    def open(self, path, address=""):
        """As a bookmark opens. A new query makes the browser load a fresh document."""
        self.page.bring_to_front()
        self.page.goto(f"{Path(path).as_uri()}?{next(VISITS)}{address}")
        return self.settled()

    def settled(self):
        self.page.evaluate("""new Promise((settled, failed) => {
            const check = () => document.body.ariaBusy === "false" && settled();
            new MutationObserver(check).observe(document.body, { attributes: true });
            setTimeout(failed, 30_000, new Error("The page stays busy."));
            check();
        })""")
        return self

    def centre(self, selector):
        """Where on the screen the element's middle is, once it is scrolled into view."""
        return self.page.locator(selector).evaluate_all("""([node]) => {
            (node.closest("svg") ?? node).scrollIntoView({block: "center", inline: "nearest"});
            const box = node.getBoundingClientRect();
            return [box.x + box.width / 2, box.y + box.height / 2];
        }""")

    def press(self, selector):
        """Click or tap at the element's middle, whatever lies on top there."""
        return self.press_at(*self.centre(selector))

    def press_at(self, x, y):
        if self.touch:
            self.page.touchscreen.tap(x, y)
            self.page.evaluate("new Promise(requestAnimationFrame)")  # The click follows the tap.
        else:
            self.page.mouse.click(x, y)
        return self.settled()

    def swipe(self, start, end, steps=4):
        """Fingers that go from the points `start` to the points `end`, rest there, and lift."""
        fingers = self.page.context.new_cdp_session(self.page)
        path = [*np.linspace(start, end, steps).tolist(), end, []]
        for kind, points in zip(["Start", *["Move"] * steps, "End"], path, strict=True):
            at = [{"x": x, "y": y, "id": i} for i, (x, y) in enumerate(points)]
            fingers.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": at})
        return self.settled()

    def type(self, field, text):
        self.page.focus(field)
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.type(text)
        return self.settled()

    def key(self, key):
        self.page.keyboard.press(key)
        return self.settled()

    def back(self):
        self.page.evaluate("""new Promise(arrived => {
            addEventListener("popstate", () => arrived());
            history.back();
        })""")
        return self.settled()

    def choose(self, menu, value):
        self.page.select_option(menu, value)
        return self.settled()

    def save(self, selector):
        if self.page.context.browser.browser_type.name != "chromium":
            pytest.skip("only Chromium tells Playwright of a file that the page saves")
        with self.page.expect_download() as download:
            self.press(selector)
        return Path(download.value.path()).read_text("utf-8-sig")

    def save_table(self, selector):
        return list(csv.DictReader(self.save(selector).splitlines()))

    def text(self, selector):
        return " ".join(self.texts(selector))

    def texts(self, selector):
        return self.page.locator(selector).all_text_contents()

    def values(self, selector, attribute):
        read = "(nodes, name) => nodes.map(node => node.getAttribute(name))"
        return self.page.locator(selector).evaluate_all(read, attribute)

    def count(self, selector):
        return self.page.locator(selector).count()

    def rows(self, table):
        cells = "rows => rows.map(row => [...row.cells].map(cell => cell.firstChild.textContent))"
        return self.page.locator(f"{table} tbody tr").evaluate_all(cells)

    def routes(self):
        return [tuple(row[:2]) for row in self.rows("#table")]

    def sees(self, selector):
        """Whether the element is on the screen, whole and with nothing over it."""
        return self.page.locator(selector).evaluate_all("""([node]) => {
            const { left, right, top, bottom } = node.getBoundingClientRect();
            return left >= 0 && right <= innerWidth && bottom <= innerHeight &&
                node.contains(document.elementFromPoint((left + right) / 2, top + 2));
        }""")

    def state(self):
        return dict(parse_qsl(urlsplit(self.page.evaluate("location.href")).fragment))

    def focus(self):
        return self.page.evaluate("document.activeElement.id || document.activeElement.textContent")

    def flaws(self):
        """Figures that went wrong, cards that are blank without a reason, and bare axes."""
        blank = """cards => cards.filter(card => card.checkVisibility() &&
            !card.querySelector("svg, tbody tr, li, .empty, #left-out p")).map(card => card.id)"""
        bare = """charts => charts.filter(chart => {
            const bars = [...chart.querySelectorAll(".bar")].map(bar => bar.getBBox());
            return bars.length && chart.checkVisibility() && !chart.querySelector("circle") &&
                bars.every(({ width, height }) => !width || !height);
        }).map(chart => chart.id)"""
        markup = self.page.inner_html("main")
        wrong = re.findall(r".{0,30}(?:NaN|null|undefined|Infinity|\[object).{0,30}", markup)
        wrong += self.page.locator(".chart").evaluate_all(bare)
        wrong += self.values(":has(> .empty:empty)", "id")
        return wrong + self.page.locator(".card").evaluate_all(blank)


@cache
def _database():
    return duckdb.connect()


def query(out, sql, month="2024-05", stratum="all"):
    """Rows by DuckDB, in which each table holds one month and stratum."""
    for table in re.findall(r"from (\w+)", sql):
        rows = _database().read_parquet(
            f"{out}/{table}/month={month}/*.parquet", hive_partitioning=True
        )
        rows.filter(f"stratum = '{stratum}'").create_view(table)
    return _database().sql(sql).fetchall()


def numbers(texts):
    return [float(text.replace(",", "").replace("−", "-")) for text in texts]


def shown(value, digits=0):
    """Every digit that the page shows is true."""
    return pytest.approx(value, abs=0.500001 * 10**-digits)


def rough(value):
    """To two digits, with a half rounded up."""
    return float(Context(2, ROUND_HALF_UP).create_decimal(round(value, 6)))
