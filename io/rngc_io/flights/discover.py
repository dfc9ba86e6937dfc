"""From what the user named to the files behind it. It imports nothing heavy, for idle nights."""

import glob
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from fsspec import AbstractFileSystem

from rngc_io.errors import InputError
from rngc_io.months import is_month
from rngc_io.storage import absolute, files_under, is_local, locate, reaching

SUFFIXES: tuple[str, ...] = (".csv", ".tsv", ".jsonl", ".ndjson", ".parquet", ".parq", ".pq")
SUFFIXES += (".gz", ".bz2", ".xz", ".zst", ".zip")
STAGING = "_rngc/staging"
STAGED_SUFFIX = ".staged"
_STAGED = re.compile(rf"(.*)/{STAGING}/(month=[^/]+)/[^/]+\{STAGED_SUFFIX}")

Listing = dict[str, dict[str, Any]]


@dataclass(frozen=True)
class InputFile:
    """One file of flights."""

    url: str  # absolute, with no credentials
    size: int
    stamp: str  # changes when the content may have

    @property
    def partitions(self) -> dict[str, str]:
        """The columns that hive folders such as `year=2008/` hold."""
        folders = (folder.partition("=") for folder in self.url.split("/")[:-1])
        return {unquote(key): unquote(value) for key, equals, value in folders if equals}

    @property
    def month(self) -> str | None:
        """The month that a lake's folder gives all of the file's flights."""
        month = self.partitions.get("month", "")
        return month if is_month(month) else None


def discover(inputs: Sequence[str]) -> list[InputFile]:
    """The files of each input in turn, those of a folder or glob by name. Later files win."""
    files: dict[str, InputFile] = {}
    for given in inputs:
        if not str(given).strip():
            raise InputError("An input's name is empty. Name a file, a folder or a glob.")
        fs, path = locate(given)
        with reaching(given):
            found = _expand(fs, path)
        if found is None:
            raise InputError(f"{absolute(given)}: no such file or folder.")
        if not found:
            raise InputError(f"{absolute(given)} holds no flight files ({', '.join(SUFFIXES)}).")
        for file in as_files(fs, found):
            files.pop(file.url, None)  # A file named twice takes its later place.
            files[file.url] = file
    return list(files.values())


def as_files(fs: AbstractFileSystem, listing: Listing) -> list[InputFile]:
    """The listed files by name, with `day=2` before `day=10`."""
    files = []
    for path in sorted(listing, key=lambda p: (re.sub(r"\d+", lambda n: n[0].zfill(20), p), p)):
        if is_local(fs):
            details = fs.info(path)  # Unlike a listing, this follows links.
            files.append(InputFile(path, details["size"], repr(details["mtime"])))
        else:
            details = listing[path]
            files.append(InputFile(f"s3://{path}", details["size"], details["ETag"].strip('"')))
    return files


def in_folder(fs: AbstractFileSystem, folder: str) -> Listing:
    """The flight files below `folder`, without hidden ones and the markers of other tools.

    A month that an ingest has staged in full stands in for the one that it is about to replace.
    """
    listing = files_under(fs, folder)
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
    return path.lower().endswith(SUFFIXES) and not re.search(r"(^|/)([._]|~\$)", path)


def _expand(fs: AbstractFileSystem, path: str) -> Listing | None:
    try:
        matches = {path: fs.info(path)}  # A name may hold brackets and still be no pattern.
    except (FileNotFoundError, NotADirectoryError):
        matches = _glob(fs, path)
    listing: Listing = {}
    for match, details in matches.items():
        is_folder = fs.isdir(match) if is_local(fs) else details["type"] == "directory"
        listing |= in_folder(fs, match) if is_folder else {match: details}
    return listing if matches else None


def _glob(fs: AbstractFileSystem, path: str) -> Listing:
    """As in a shell, a wildcard passes over hidden files; here over `_SUCCESS` and its like too."""
    for magic in re.finditer(r"[*?\[]", path):
        # A folder that exists is no pattern: the working folder's name may hold brackets.
        if not fs.exists(path[: magic.start()] + path[magic.start() :].partition("/")[0]):
            fixed = path.rfind("/", 0, magic.start())
            found = fs.glob(glob.escape(path[:fixed]) + path[fixed:], detail=True)
            return {p: found[p] for p in found if not re.search(r"/[._]", p[fixed:])}
    return {}
