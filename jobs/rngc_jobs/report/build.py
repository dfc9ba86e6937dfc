"""The report: one HTML file that holds its data, its scripts and the plotting library."""

import base64
import gzip
import json
from importlib.resources import files
from string import Template

from rngc_jobs.report import content
from rngc_jobs.report.destination import destination
from rngc_jobs.report.geography import coastlines
from rngc_jobs.results.published import load, save
from rngc_jobs.version import VERSION

# They share one scope, and `app` starts the page.
SCRIPTS = "text charts summary projection scene map airport figures trends links app"


def write_report(out: str, to: str | None = None, month: str | None = None) -> str:
    """Write the page, which opens on `month` or the latest, and return its path."""
    to, published = destination(out, to), load(out)
    month = published.month(month)
    months = content.window(list(published.runs), month)
    blocks = {
        "overview": _json(content.overview(published, months, month)),
        "coastlines": _json(coastlines()),
        "plotly": (files("plotly") / "package_data/plotly.min.js").read_bytes(),
    }
    for name in months:
        tables, blocks[f"hourly-{name}"] = content.one_month(out, published, name)
        blocks[name] = _json(tables)
    page = Template(_asset("page.html")).substitute(
        version=VERSION,
        style=_asset("style.css"),
        blocks="\n".join(_block(name, data) for name, data in blocks.items()),
        script="\n".join(_asset(f"{name}.js") for name in SCRIPTS.split()),
    )
    return save(to, page.encode())


def _asset(name: str) -> str:
    return (files("rngc_jobs.report") / "page" / name).read_text("utf-8")


def _json(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def _block(name: str, data: bytes) -> str:
    """Packed, which keeps the file small and keeps users' text out of the markup."""
    packed = base64.b64encode(gzip.compress(data, compresslevel=6, mtime=0)).decode()
    return f'<script type="application/gzip" id="block-{name}">{packed}</script>'
