"""Local folders and S3 behind one interface, with writes that a reader never sees half done."""

import glob
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import Any

import fsspec
from fsspec import AbstractFileSystem
from fsspec.implementations.local import LocalFileSystem
from fsspec.utils import glob_translate

from rngc_io.errors import InputError, RunError

Url = str | os.PathLike[str]


def locate(url: Url) -> tuple[AbstractFileSystem, str]:
    """The file system of a local path or an s3:// URL, and the absolute path within it."""
    url = os.fspath(url)
    match = re.match(r"(\w[\w+.-]*)://(.*)", url, re.DOTALL)
    scheme, path = (match[1].lower(), match[2]) if match else ("file", url)
    if scheme == "file":
        # `Path.expanduser` would raise for a file's name such as ~old.csv.
        whole = Path(os.path.abspath(os.path.expanduser(path)))  # noqa: PTH100, PTH111
        return LocalFileSystem(auto_mkdir=True), whole.as_posix()  # As listings spell it.
    if scheme not in ("s3", "s3a"):
        raise InputError(f"{scheme}:// is not supported. Give a local path or an s3:// URL.")
    if re.search(r"^(?!arn:aws[\w-]*:s3)[^/]*:|^[^/]*@|[?&](x-amz-|awsaccesskeyid)", path, re.I):
        raise InputError(
            "An s3:// URL must not hold credentials. Give s3://BUCKET/KEY, and set "
            "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
        )
    if not path.strip("/"):
        raise InputError("The s3:// URL names no bucket.")
    try:
        # Other processes write these folders too, so a remembered listing would be wrong.
        return fsspec.filesystem("s3", use_listings_cache=False), path.strip("/")
    except ImportError:
        raise InputError('s3:// needs the extra: run `pip install ".[s3]"` in a clone.') from None


def is_local(fs: AbstractFileSystem) -> bool:
    return isinstance(fs, LocalFileSystem)


def absolute(url: Url) -> str:
    """The spelling of `url` that means the same in any working folder."""
    return url_of(*locate(url))


def url_of(fs: AbstractFileSystem, path: str) -> str:
    """The reverse of `locate`."""
    return path if is_local(fs) else f"s3://{path}"


def natural_order(path: str) -> tuple[str, str]:
    """Puts `day=2` before `day=10`, and `a.csv` before `a (1).csv` and `a-corrected.csv`."""
    stem = re.sub(r"(\.[A-Za-z]\w*)+$", "", path)
    return re.sub(r"\d+", lambda number: number[0].zfill(20), stem), path


@contextmanager
def reaching(url: Url) -> Iterator[None]:
    """Report a failure of the disk or of S3. A retry may cure any but a refusal of rights."""
    try:
        yield
    except PermissionError as error:
        if is_passing(error):
            raise RunError(f"Cannot read or write {absolute(url)}: {error}") from error
        raise InputError(f"The rights to {absolute(url)} do not suffice: {error}") from error
    except Exception as error:
        # s3fs passes on the connection errors of its libraries, which are no OSError.
        library = type(error).__module__.partition(".")[0]
        if isinstance(error, OSError) or library in ("botocore", "aiobotocore", "aiohttp"):
            raise RunError(f"Cannot read or write {absolute(url)}: {error}") from error
        raise


def is_passing(error: PermissionError) -> bool:
    """Whether a new start cures this refusal of S3, which s3fs calls one of rights."""
    answer = getattr(error.__cause__, "response", {})
    return answer.get("Error", {}).get("Code") in ("ExpiredToken", "RequestTimeTooSkewed")


def files_under(fs: AbstractFileSystem, folder: str) -> dict[str, dict[str, Any]]:
    """Every file below `folder` with its details; none where there is no such folder."""
    if not is_local(fs):
        # Some tools mark a folder with an empty key `folder/`.
        listing = _starting_with(fs, f"{folder.rstrip('/')}/")
        return {path: listing[path] for path in listing if not path.endswith("/")}
    found = {}
    for parent, _, names in os.walk(folder, followlinks=True):
        for name in names:
            with suppress(FileNotFoundError):  # A writer moved it since the listing.
                path = Path(parent, name).as_posix()
                found[path] = fs.info(path)
    return found


def glob_under(fs: AbstractFileSystem, folder: str, pattern: str) -> dict[str, dict[str, Any]]:
    """The files and folders that match a pattern such as `/*/*.csv` below `folder`."""
    if is_local(fs):
        return fs.glob(glob.escape(folder) + pattern, detail=True)
    files = files_under(fs, folder)  # fsspec's own glob would ask for the bare name of `folder`.
    folders = {
        str(up): {"type": "directory"} for path in files for up in PurePosixPath(path).parents
    }
    matches = re.compile(re.escape(folder) + glob_translate(pattern)).match
    return {path: details for path, details in (folders | files).items() if matches(path)}


def details_of(fs: AbstractFileSystem, path: str) -> dict[str, Any]:
    """As `fs.info`, but also where rights such as those to `lake/*` leave out the name `lake`."""
    try:
        return fs.info(path)
    except PermissionError:
        if is_local(fs):
            raise
        if files_under(fs, path):
            return {"name": path, "size": 0, "type": "directory"}
        with suppress(PermissionError):
            if exists(fs, path):
                return _starting_with(fs, path)[path]
        raise FileNotFoundError(path) from None


def exists(fs: AbstractFileSystem, path: str) -> bool:
    """Whether there is a file of this name."""
    if is_local(fs):
        return fs.isfile(path)
    try:
        return fs.info(path)["type"] == "file"
    except FileNotFoundError:
        return False
    except PermissionError:  # Only now by its name, which a directory bucket would refuse.
        return path in _starting_with(fs, path)


def is_folder(fs: AbstractFileSystem, path: str) -> bool:
    return fs.isdir(path) if is_local(fs) else bool(files_under(fs, path))


def _starting_with(fs: AbstractFileSystem, prefix: str) -> dict[str, dict[str, Any]]:
    """Only lists. Where rights end at a prefix, S3 refuses to say that a name does not exist."""
    bucket, key, _ = fs.split_path(prefix)
    listing = fs.find(bucket, prefix=key, detail=True)
    return {path: listing[path] for path in listing if path.startswith(prefix)}


def write(fs: AbstractFileSystem, path: str, data: bytes) -> None:
    """Write a file that appears whole or not at all, and survives a power cut once it has.

    On disk `path.rngc-draft` exists meanwhile, so write outside the folders that readers list.
    """
    if not is_local(fs):
        fs.pipe_file(path, data)
        return
    draft = Path(f"{path}.rngc-draft")
    draft.parent.mkdir(parents=True, exist_ok=True)
    try:
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        move(fs, str(draft), path)
    finally:
        draft.unlink(missing_ok=True)


def move(fs: AbstractFileSystem, source: str, destination: str) -> None:
    """Move a file so that it appears whole. On S3 a kill may leave it in both places."""
    if not is_local(fs):
        fs.cp_file(source, destination)
        fs.rm_file(source)
        return
    folder = Path(destination).parent
    folder.mkdir(parents=True, exist_ok=True)
    Path(source).replace(destination)
    if os.name == "posix":  # The order of moves must hold after a power cut too.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def remove_folder(fs: AbstractFileSystem, folder: str) -> None:
    """Delete `folder`, if it exists. Unlike in fsspec's `rm`, the name is never a pattern."""
    if is_local(fs):
        with suppress(FileNotFoundError):
            fs.rm(folder, recursive=True)
        return
    for path in files_under(fs, folder):
        fs.rm_file(path)
