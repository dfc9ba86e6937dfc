"""The report: one HTML file that holds its data, its style and its scripts."""

import base64
import json
from importlib.resources import files
from string import Template

from rngc_jobs.report import content
from rngc_jobs.report.destination import destination
from rngc_jobs.report.geography import coastlines
from rngc_jobs.report.packing import pack
from rngc_jobs.results.published import save
from rngc_jobs.version import VERSION


def write_report(out: str, to: str | None = None, month: str | None = None) -> str:
    """Write the page, which opens on the period `month` or the latest month. Return its path."""
    to = destination(out, to)
    blocks = content.blocks(out, month)
    blocks["coastlines"] = pack({"coastlines": coastlines()})
    sources = {
        file.name: file.read_text("utf-8") for file in (files(__package__) / "page").iterdir()
    }
    page = Template(sources["page.html"]).substitute(
        version=VERSION,
        style=sources["style.css"],
        blocks="\n".join(
            f'<script type="application/gzip" id="block-{name}">{packed}</script>'
            for name, packed in blocks.items()
        ),
        modules=_import_map(sources),
    )
    return save(to, page.encode())


def _import_map(sources: dict[str, str]) -> str:
    """The scripts stay modules within the one file, and import each other by their names."""
    imports = {
        name.removesuffix(".js"): "data:text/javascript;base64,"
        + base64.b64encode(f"{code}//# sourceURL={name}".encode()).decode()
        for name, code in sorted(sources.items())
        if name.endswith(".js")
    }
    return json.dumps({"imports": imports})
