"""Where the report goes."""

from pathlib import PurePath

from rngc_io.errors import InputError
from rngc_io.storage import absolute, exists, locate, reaching

SIGNATURE = b"Made by rngc"  # in the footer of every release's page


def destination(out: str, to: str | None) -> str:
    """The file that was named, or else the output's own, where only an earlier report may lie."""
    if to:
        if PurePath(to).suffix.lower() not in ("", ".html", ".htm"):
            raise InputError(
                f"The report is a web page, so end {to} in .html. "
                "For a PDF, print the page from a browser."
            )
        return to
    fs, path = locate(to := f"{out}/report.html")
    with reaching(to):
        if exists(fs, path) and SIGNATURE not in fs.cat_file(path):
            raise InputError(f"{absolute(to)} was not written by rngc. Name a file with --to.")
    return to
