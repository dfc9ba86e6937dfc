"""The finished strata of months that are not yet published, kept for the run after a kill.

A `key` stands for all that decides the rows: the flights, the settings and our version.
"""

from collections.abc import Mapping

import pyarrow as pa

from rngc_io.storage import Url, files_under, locate, reaching, remove_folder, write

FOLDER = "_rngc/partial"


def pack(tables: Mapping[str, pa.Table]) -> bytes:
    """A stratum's tables as one file."""
    return _stream(pa.table({name: [_stream(rows)] for name, rows in tables.items()}))


def unpack(content: bytes) -> dict[str, pa.Table]:
    (streams,) = pa.ipc.open_stream(content).read_all().to_pylist()
    return {name: pa.ipc.open_stream(stream).read_all() for name, stream in streams.items()}


def save(out: Url, month: str, key: str, stratum: str, content: bytes) -> None:
    fs, root = locate(out)
    with reaching(out):
        # In hex, since an airline's code may hold anything, and some disks ignore case.
        write(fs, f"{root}/{FOLDER}/{month}/{key}/{stratum.encode().hex()}.arrow", content)


def load(out: Url, month: str, key: str) -> dict[str, bytes]:
    """What was saved under `key`, by stratum."""
    fs, root = locate(out)
    with reaching(out):
        paths = files_under(fs, f"{root}/{FOLDER}/{month}/{key}")
        return {_stratum(path): fs.cat_file(path) for path in paths if path.endswith(".arrow")}


def saved(out: Url) -> dict[str, set[str]]:
    """The strata that each unfinished month has."""
    fs, root = locate(out)
    strata: dict[str, set[str]] = {}
    with reaching(out):
        for path in files_under(fs, f"{root}/{FOLDER}"):
            if path.endswith(".arrow"):
                strata.setdefault(path.split("/")[-3], set()).add(_stratum(path))
    return strata


def discard(out: Url, month: str) -> None:
    fs, root = locate(out)
    with reaching(out):
        remove_folder(fs, f"{root}/{FOLDER}/{month}")


def _stratum(path: str) -> str:
    return bytes.fromhex(path.rpartition("/")[2].removesuffix(".arrow")).decode()


def _stream(rows: pa.Table) -> bytes:
    sink, options = pa.BufferOutputStream(), pa.ipc.IpcWriteOptions(compression="lz4")
    with pa.ipc.new_stream(sink, rows.schema, options=options) as writer:
        writer.write_table(rows)
    return sink.getvalue().to_pybytes()
