"""Folders in which only a log says which files hold the table. It imports nothing heavy."""

import re
from collections.abc import Iterable
from contextlib import suppress

from fsspec import AbstractFileSystem

from rngc_io.errors import InputError
from rngc_io.storage import files_under, url_of

DELTA = "Delta"
# The folder and the file in it that give each away. Delta may write the logs of others too.
LOGS = {
    DELTA: ("_delta_log", r"\d{20}\.[^/]*(json|parquet)"),
    "Iceberg": ("metadata", r"[^/]*\.metadata\.json(\.gz)?"),
    "Hudi": (".hoodie", r"hoodie\.properties"),
    "Paimon": ("snapshot", r"snapshot-\d+"),
    "Lance": ("_versions", r"[^/]*\.manifest"),
}
FOLDERS_PROBED = 20  # On S3 each takes several requests, and a table's files share one.
LOG_FOLDERS = frozenset(folder for folder, _ in LOGS.values())
_MARKS = {name: rf"(.*)/{re.escape(folder)}/{file}" for name, (folder, file) in LOGS.items()} | {
    "Hive ACID": r"(.*)/(delete_)?delta_\d{7}_\d{7}[^/]*/[^/]+",
    "DuckLake": r"(.*)/ducklake-[0-9a-f-]{36}(-delete)?\.parquet",
}
# From a table's folder down to one of its data files.
_WITHIN = re.compile(r"(/data)?(/[^/]*=[^/]*)*(/bucket-\d+)?/[^/]*\.(parquet|orc)$")


def delta_tables(fs: AbstractFileSystem, paths: Iterable[str]) -> list[str]:
    """The folders of the Delta tables among these files. A table of another format is refused."""
    paths = list(paths)
    formats: dict[str, str] = {}
    for name, mark in _MARKS.items():
        for match in filter(None, map(re.compile(mark).fullmatch, paths)):
            formats.setdefault(match[1], name)
    for folder, name in formats.items():
        if name != DELTA:
            raise InputError(
                f"{url_of(fs, folder)} is a table in the {name} format, which rngc cannot read: "
                "its files may hold rows that were deleted. Export the table to Parquet or CSV."
            )
    return list(formats)


def is_commit(path: str) -> bool:
    """Whether a file is a step in the log of a Delta table."""
    return bool(re.fullmatch(_MARKS[DELTA], path))


def refuse_parts_of_tables(
    fs: AbstractFileSystem, paths: Iterable[str], listed: tuple[str, ...]
) -> None:
    """Refuse data files that were named without their table. `listed` folders have been seen."""
    matches = filter(None, map(_WITHIN.search, paths))
    above = {m.string[:end] for m in matches for end in (m.start(), max(m.start(), m.end(1)))}
    folders = sorted(each for each in above if each and not f"{each}/".startswith(listed))
    for folder in folders[:FOLDERS_PROBED]:
        logs: list[str] = []
        with suppress(PermissionError):  # Rights may end at the input's own folder.
            for log in sorted(LOG_FOLDERS):
                logs += files_under(fs, f"{folder}/{log}")
        if folder in delta_tables(
            fs, (log for log in logs if log.count("/") == folder.count("/") + 2)
        ):
            raise InputError(
                f"{url_of(fs, folder)} is a Delta table, and its files may hold rows that were "
                "deleted. Name that folder, and not the files in it."
            )
