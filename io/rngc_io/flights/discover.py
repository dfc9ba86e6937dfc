"""From what the user named to the files behind it. It imports nothing heavy, for idle nights."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from fsspec import AbstractFileSystem

from rngc_io.errors import InputError
from rngc_io.flights import table_formats
from rngc_io.months import is_month
from rngc_io.storage import (
    absolute,
    details_of,
    files_under,
    glob_under,
    is_local,
    locate,
    natural_order,
    reaching,
    url_of,
)

SUFFIXES: tuple[str, ...] = (".csv", ".tsv", ".jsonl", ".ndjson", ".parquet", ".parq", ".pq")
SUFFIXES += (".gz", ".bz2", ".xz", ".zst", ".zip")
# Beside other files, one of these may well hold notes or a list of airports.
ASIDES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".feather", ".arrow", ".orc")
SUFFIXES += ASIDES
STAGING = "_rngc/staging"
STAGED_SUFFIX = ".staged"
_STAGED = re.compile(rf"(.*)/{STAGING}/(month=[^/]+)/[^/]+\{STAGED_SUFFIX}")
LAKE_NAME = r"[0-9a-f]{20}\.parquet"
# Hidden files, the markers of other tools, and what a file system keeps for itself.
_HIDDEN = re.compile(r"(^|/)([._]|~\$|lost\+found(/|$))")
_ENTERED = {"_rngc", *table_formats.LOG_FOLDERS}

Listing = dict[str, dict[str, Any]]


@dataclass(frozen=True)
class InputFile:
    """One file of flights, or one table that is read as a whole."""

    url: str  # absolute, with no credentials
    size: int
    stamp: str  # changes when the content may have
    modified: float = 0  # in seconds since 1970
    month: str | None = None  # that a folder such as `month=2006-05/` gives all of its flights
    is_delta: bool = False  # It is the folder of a Delta table.
    is_aside: bool = False  # It was met among other files, and need not be about flights.

    @property
    def name(self) -> str:
        return self.url.rpartition("/")[2]

    @property
    def partitions(self) -> dict[str, str]:
        """The columns that hive folders such as `year=2008/` hold."""
        columns = _partitions(self.url)
        return {k: v for k, v in columns.items() if not (k == "month" and is_month(v))}


def discover(inputs: Sequence[str]) -> list[InputFile]:
    """The files of each input in turn, and those of a folder or glob by name."""
    files: dict[str, InputFile] = {}
    for given in inputs:
        if not str(given).strip():
            raise InputError("An input's name is empty. Name a file, a folder or a glob.")
        fs, path = locate(given)
        with reaching(given):
            matches, named = _matches(fs, path)
            if not matches:
                raise InputError(f"{absolute(given)}: no such file or folder.")
            found = _files(fs, matches, named)
        if not found:
            raise InputError(f"{absolute(given)} holds no flight files ({', '.join(SUFFIXES)}).")
        for file in found:
            files.pop(file.url, None)  # A file named twice takes its later place.
            files[file.url] = file
    return list(files.values())


def _files(fs: AbstractFileSystem, matches: Listing, named: str) -> list[InputFile]:
    listing: Listing = {}
    everything: Listing = {}
    listed = []
    for match, details in matches.items():
        is_folder = fs.isdir(match) if is_local(fs) else details["type"] == "directory"
        below = _below(fs, match) if is_folder else {match: details}
        listing |= _flight_files(below, match) if is_folder else below
        everything |= below
        listed += [f"{match}/"] * is_folder
    folders = table_formats.delta_tables(fs, everything)
    inside = tuple(f"{folder}/" for folder in folders)
    listing = {path: listing[path] for path in listing if not path.startswith(inside)}
    others = (path for path in listing if not re.search(rf"/{LAKE_NAME}$", path))
    table_formats.refuse_parts_of_tables(fs, others, tuple(listed))
    files = as_files(fs, listing, named)
    if folders or not all(path.lower().endswith(ASIDES) for path in listing):
        files = [
            replace(
                file,
                is_aside=file.url.lower().endswith(ASIDES) and locate(file.url)[1] not in matches,
            )
            for file in files
        ]
    return files + [_delta_table(fs, folder, everything) for folder in sorted(folders)]


def _delta_table(fs: AbstractFileSystem, folder: str, listing: Listing) -> InputFile:
    """Each change adds a commit to its log, so the last one stands for the table."""
    own = [path for path in listing if path.startswith(f"{folder}/")]
    last = max(path for path in own if table_formats.is_commit(path))
    data = {path: listing[path] for path in own if is_table(path.removeprefix(folder))}
    (commit,) = as_files(fs, {last: listing[last]}, folder)
    size = sum(file.size for file in as_files(fs, data, folder))
    stamp = f"{commit.name} {commit.stamp}"
    return InputFile(url_of(fs, folder), size, stamp, commit.modified, is_delta=True)


def as_files(fs: AbstractFileSystem, listing: Listing, named: str) -> list[InputFile]:
    """The listed files by name. Only folders from the `named` one down can give them a month."""
    files = []
    for path in sorted(listing, key=natural_order):
        # A shell expands `lake/*/*.parquet` to single files, which are still the lake's.
        is_ours = re.search(rf"/month=[^/]+/{LAKE_NAME}$", path)
        folders = is_ours[0] if is_ours else path[named.rfind("/") + 1 :]
        month = _partitions(folders).get("month", "")
        if is_local(fs):
            details = fs.info(path)  # Unlike a listing, this follows links.
            stamp, modified = repr(details["mtime"]), details["mtime"]
        else:
            details = listing[path]
            stamp, modified = details["ETag"].strip('"'), details["LastModified"].timestamp()
        url, size = url_of(fs, path), details["size"]
        files.append(InputFile(url, size, stamp, modified, month if is_month(month) else None))
    return files


def in_folder(fs: AbstractFileSystem, folder: str) -> Listing:
    """The flight files below `folder`, without hidden ones and the markers of other tools.

    A month that an ingest has staged in full stands in for the one that it is about to replace.
    """
    return _flight_files(_below(fs, folder), folder)


def _below(fs: AbstractFileSystem, folder: str) -> Listing:
    return _walk(folder) if is_local(fs) else files_under(fs, folder)


def _flight_files(listing: Listing, folder: str) -> Listing:
    staged = {path: match for path in listing if (match := _STAGED.fullmatch(path))}
    replaced = tuple(f"{match[1]}/{match[2]}/" for match in staged.values())
    return {
        path: details
        for path, details in listing.items()
        if path in staged
        or (is_table(path.removeprefix(folder.rstrip("/"))) and not path.startswith(replaced))
    }


def is_table(path: str) -> bool:
    """Whether a file met in a folder or an archive is worth opening."""
    return path.lower().endswith(SUFFIXES) and not _HIDDEN.search(path)


def _matches(fs: AbstractFileSystem, path: str) -> tuple[Listing, str]:
    """The files and folders that an input names, and its path up to any wildcard."""
    if is_local(fs):
        _require_readable(path)
    with suppress(FileNotFoundError, NotADirectoryError):
        return {path: details_of(fs, path)}, path  # A name may hold brackets and be no pattern.
    for magic in re.finditer(r"[*?\[]", path):
        # A folder that exists is no pattern: the working folder's name may hold brackets.
        try:
            details_of(fs, path[: magic.start()] + path[magic.start() :].partition("/")[0])
        except (FileNotFoundError, NotADirectoryError):
            fixed = path[: path.rfind("/", 0, magic.start())]
            return _glob(fs, fixed, path[len(fixed) :]), fixed
    return {}, path


def _glob(fs: AbstractFileSystem, folder: str, pattern: str) -> Listing:
    """As in a shell, a wildcard passes over hidden files; here over `_SUCCESS` and its like too."""

    def matching(pattern: str) -> Listing:
        found = glob_under(fs, folder, pattern)
        return {path: found[path] for path in found if not _HIDDEN.search(path[len(folder) :])}

    found = matching(pattern)
    if is_local(fs):  # A glob silently skips the folders that it cannot enter.
        on_the_way = [matching(pattern[: slash.start()]) for slash in re.finditer("/", pattern)]
        for path in sorted(set(found).union(*on_the_way)):
            _require_readable(path)
    return found


def _walk(top: str) -> Listing:
    """The files below a local folder. Whatever could hide flights from the walk is an error."""

    def refuse(error: OSError) -> None:
        _require_readable(error.filename)
        if not isinstance(error, FileNotFoundError | NotADirectoryError):  # Not merely absent.
            raise error

    listing: Listing = {}
    for parent, folders, names in os.walk(top, onerror=refuse, followlinks=True):
        here = Path(parent)
        above = (each for each in here.parents if each.is_relative_to(top))
        if here.resolve() in map(Path.resolve, above):  # A link leads back up, in a circle.
            folders.clear()
            continue
        _require_readable(parent)
        folders[:] = [name for name in folders if name in _ENTERED or not _HIDDEN.match(name)]
        for name in names:
            path = here / name
            if not _HIDDEN.match(name):
                _require_readable(str(path))
                listing[path.as_posix()] = {}
    return listing


def _require_readable(path: str) -> None:
    """Refuse a link that leads nowhere, and a folder that cannot be listed and entered."""
    try:
        if Path(path).is_dir():
            if not os.access(path, os.R_OK | os.X_OK):
                raise PermissionError
        elif Path(path).is_symlink() and not Path(path).exists():
            raise InputError(
                f"Cannot read {path}: it is a link to {Path(path).readlink()}, which is not there. "
                "Mend the link or remove it."
            )
    except PermissionError:
        raise InputError(f"Cannot read {path}: permission denied.") from None


def _partitions(path: str) -> dict[str, str]:
    folders = (folder.partition("=") for folder in path.split("/")[:-1])
    return {unquote(key): unquote(value) for key, equals, value in folders if equals}
