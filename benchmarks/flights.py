"""The flights that a benchmark runs on."""

import pyarrow as pa

from rngc_configs.inputs import InputSettings
from rngc_io.flights.discover import discover
from rngc_io.flights.reader import read_file


def main_month(path: str) -> tuple[str, pa.Table]:
    """The month of which a file has most flights, and those flights."""
    months = read_file(discover([path])[0], InputSettings())
    month = max(months, key=lambda name: len(months[name].coded))
    return month, months[month].table
