"""The network of a table of time series, as a file."""

from collections.abc import Callable
from pathlib import PurePath
from typing import Any

import pandas as pd
import pyarrow as pa

from rngc.network import Network, infer
from rngc_io.errors import InputError
from rngc_jobs.results.formats import to_csv, to_graphml

EDGES = pa.schema(
    {
        "source": pa.string(),
        "target": pa.string(),
        "lag": pa.int64(),
        "lags": pa.list_(pa.int64()),
        "weight": pa.float64(),
        "p_value": pa.float64(),
    }
)


def network_of(runs: list[pd.DataFrame], **options: Any) -> Network:
    """`rngc.infer`, for which nothing to search is bad input."""
    try:
        network = infer(runs, **options)
    except ValueError as error:
        raise InputError(f"Cannot search these series: {error}.") from None
    if len(network.nodes) - len(network.skipped) < 2:
        name, reason = next(iter(network.skipped.items()))
        raise InputError(f"Fewer than two series can be searched. {name} is skipped: {reason}.")
    return network


def encoder(name: str) -> Callable[[Network], bytes]:
    """What writes the format that a file's name asks for."""
    suffix = PurePath(f"_{name}").suffix.lower()
    if suffix == ".csv":
        return lambda network: to_csv(_flat(network))
    if suffix == ".graphml":
        return lambda network: to_graphml(
            pd.DataFrame({"label": network.nodes}), _flat(network), {}
        )
    if suffix == ".parquet":
        return lambda network: network.edges.astype(object).to_parquet(index=False, schema=EDGES)
    raise InputError(f"Cannot tell the format of {name}. End it in .csv, .parquet or .graphml.")


def _flat(network: Network) -> pd.DataFrame:
    return network.edges.assign(lags=[str(lags) for lags in network.edges["lags"]])
