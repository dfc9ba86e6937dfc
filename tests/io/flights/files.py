"""Small flight files of our own, and what the reader makes of them."""

import csv
import io
from datetime import datetime

import pytest

from rngc_configs.inputs import InputSettings
from rngc_io.errors import InputError
from rngc_io.flights.discover import discover
from rngc_io.flights.reader import read_file
from rngc_io.lake.combining import merge

US = {
    "FL_DATE": "2023-06-14",
    "OP_UNIQUE_CARRIER": "UA",
    "TAIL_NUM": "N1UA",
    "OP_CARRIER_FL_NUM": "1",
    "ORIGIN": "ORD",
    "DEST": "DEN",
    "CRS_DEP_TIME": "0800",
    "DEP_TIME": "0805",
    "DEP_DELAY": "5.00",
    "CRS_ARR_TIME": "0930",
    "ARR_TIME": "0922",
    "ARR_DELAY": "-8.00",
    "CANCELLED": "0.00",
    "DIVERTED": "0.00",
    "CRS_ELAPSED_TIME": "150.00",
}
OWN = {
    "airline": "MU",
    "tail": "B1",
    "origin": "PVG",
    "destination": "CTU",
    "scheduled_departure": "2017-03-04T07:00+08:00",
    "actual_departure": "2017-03-04T07:10+08:00",
    "scheduled_arrival": "2017-03-04T10:00+08:00",
    "actual_arrival": "2017-03-04T10:25+08:00",
}
ANAC = {
    "ICAO Empresa Aérea": "TAM",
    "Número Voo": "3000",
    "ICAO Aeródromo Origem": "SBRB",
    "ICAO Aeródromo Destino": "SBBR",
    "Partida Prevista": "05/01/2018 10:00",
    "Partida Real": "05/01/2018 10:00",
    "Chegada Prevista": "05/01/2018 13:00",
    "Chegada Real": "05/01/2018 13:07",
    "Situação Voo": "REALIZADO",
}


def row(base, **changes):
    """`base` with `changes`, of which None removes the column."""
    return {name: value for name, value in (base | changes).items() if value is not None}


def us_rows(count, first=1, **changes):
    return [row(US, OP_CARRIER_FL_NUM=str(n), **changes) for n in range(first, first + count)]


def as_text(rows, separator=",", **options):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator="\n", **options)
    writer.writerows([rows[0], *(each.values() for each in rows)])
    return text.getvalue()


def save(path, content):
    """Write rows, text or bytes."""
    content = as_text(content) if isinstance(content, list) else content
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read_months(*paths, **settings):
    files = [read_file(file, InputSettings(**settings)) for file in discover(list(map(str, paths)))]
    months = sorted({month for file in files for month in file})
    return {month: merge(file[month] for file in files if month in file) for month in months}


def listed(months):
    """Every flight as a dict, with its month and its delays in minutes."""

    def delay(flight, event):
        actual = flight[f"actual_{event}"]
        return actual and (actual - flight[f"scheduled_{event}"]).total_seconds() / 60

    return [
        flight
        | {
            "month": month,
            "late": delay(flight, "arrival"),
            "left_late": delay(flight, "departure"),
        }
        for month, flights in months.items()
        for flight in flights.table.to_pylist()
    ]


def utc(text):
    return datetime.fromisoformat(f"{text}Z")


class Reader:
    """Saves rows, text or bytes in `folder`, and reads them."""

    def __init__(self, folder):
        self.folder = folder

    def months(self, content, name="flights.csv", **settings):
        return read_months(save(self.folder / name, content), **settings)

    def month(self, content, **settings):
        (flights,) = self.months(content, **settings).values()
        return flights

    def flights(self, content, **settings):
        return listed(self.months(content, **settings))

    def flight(self, one_row, **settings):
        (flight,) = self.flights([one_row], **settings)
        return flight

    def refusal(self, content, name="flights.csv", **settings):
        with pytest.raises(InputError) as refusal:
            self.months(content, name, **settings)
        assert name in str(refusal.value)
        return str(refusal.value)
