"""The report: one HTML file that holds its data, its scripts and the plotting library."""

import base64
import gzip
import json
from importlib.metadata import version
from importlib.resources import files
from string import Template

from rngc_jobs.analysis.published import load, save
from rngc_jobs.report import content
from rngc_jobs.report.geography import coastlines

# They share one scope, and `app` starts the page.
SCRIPTS = "text charts summary projection scene map airport figures trends links app"


def write_report(out: str, to: str | None = None, month: str | None = None) -> str:
    """Write the page, which opens on `month` or the latest, and return its path."""
    published = load(out)
    month = published.month(month)
    months = content.window(list(published.runs), month)
    data = {
        "overview": content.overview(published, months, month),
        "coastlines": coastlines(),
        **{name: content.one_month(out, published, name) for name in months},
    }
    blocks = {name: json.dumps(value, separators=(",", ":")) for name, value in data.items()}
    blocks["plotly"] = (files("plotly") / "package_data/plotly.min.js").read_text("utf-8")
    page = Template(_asset("page.html")).substitute(
        version=version("rngc"),
        style=_asset("style.css"),
        blocks="\n".join(_block(name, text) for name, text in blocks.items()),
        script="\n".join(_asset(f"{name}.js") for name in SCRIPTS.split()),
    )
    return save(to or f"{out}/report.html", page.encode())


def _asset(name: str) -> str:
    return (files("rngc_jobs.report") / "page" / name).read_text("utf-8")


def _block(name: str, text: str) -> str:
    """Packed, which keeps the file small and keeps users' text out of the markup."""
    packed = base64.b64encode(gzip.compress(text.encode(), compresslevel=4, mtime=0)).decode()
    return f'<script type="application/gzip" id="block-{name}">{packed}</script>'
