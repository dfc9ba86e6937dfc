"""Outputs whose links are planted and not searched for, so that tests know them in advance."""

import json
from functools import cache
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from rngc_configs.inputs import InputSettings
from rngc_configs.method import Method
from rngc_configs.settings import Settings
from rngc_io.output.publish import encode
from rngc_io.output.schemas import FORMAT_VERSION, RESULT_TABLES, RUNS
from rngc_io.tables import table_path
from rngc_jobs.model.links.inputs import SearchInputs
from rngc_jobs.model.links.targets import Effect, Link, TargetResult
from rngc_jobs.model.month import build_month
from rngc_jobs.model.steps import count_minutes, reduce_stratum
from rngc_jobs.simulate.flights import System, routes, world
from rngc_jobs.version import VERSION

METHOD = Method(random_networks=20)
SYSTEM = System(airports=14, airlines=2)


def reduce(flights, month, links, stratum="all", control=(), method=METHOD, settings=None):
    """The tables of one stratum. `links` maps (source, target) to lags."""
    built = build_month(flights, month, [stratum], method, settings or InputSettings())
    inputs = SearchInputs.of(built)
    nodes = {built.legs.airports[node]: int(node) for node in inputs.matrices[stratum].nodes}
    results = []
    for code, node in nodes.items():
        found = tuple(
            Link(nodes[s], lags[0], lags, 1 / (3 + i), 0.04 / (1 + i))
            for i, ((s, t), lags) in enumerate(links.items())
            if t == code and s in nodes
        )
        effects = tuple(Effect(link.weight / 2) for link in found)
        shifted = tuple(nodes[s] for s, t in control if t == code and s in nodes)
        results.append(TargetResult(node, found, effects, shifted, len(found), 2, 0))
    pieces, tables, totals = count_minutes(built, flights)
    tables["flights"] = pa.concat_tables(pieces)
    return tables | reduce_stratum(
        inputs, stratum, [{stratum: r} for r in results], totals[stratum]
    )


def publish(out, flights, month, links, airlines=True, settings=None, window=1, deciding=(), **run):
    """`deciding` holds settings that the month only claims to have been computed with."""
    strata = ["all", *sorted(pc.unique(flights["airline"]).to_pylist() if airlines else [])]
    control = list(links)[:1]
    parts = [reduce(flights, month, links, name, control, settings=settings) for name in strata]
    tables = {name: pa.concat_tables(part[name] for part in parts) for name in RESULT_TABLES}
    tables["flights"] = parts[0]["flights"]
    row = {
        "format_version": FORMAT_VERSION,
        "settings": json.dumps(
            Settings(**METHOD.model_dump(), window=window).deciding() | dict(deciding)
        ),
        "version": VERSION,
        "strata": strata,
        "tables": list(RESULT_TABLES),
        "rows_read": len(flights) + 7,
        "rows_used": len(flights),
        "rows_dropped": [("duplicate", 7)],
        "days": 30,
        "complete": True,
    }
    tables["runs"] = pa.Table.from_pylist([row | run], RUNS.remove(0))
    for name, content in encode(tables, f"run-{month}").items():
        path = Path(table_path(str(out), name, month, f"run-{month}"))
        path.parent.mkdir(parents=True)
        path.write_bytes(content)
    return str(out)


@cache
def simulated(month="2024-04", system=SYSTEM):
    """A month's flights, and its true links."""
    made = world(system, month, 0)
    usual = routes(world(system, "2024-04", 0))  # so that every month has the same links
    return made.flights(), {route: (2,) for route, true in usual.items() if true}


def renamed(flights, links, names):
    """The same with other codes for some airports and airlines."""
    for column in ("airline", "origin", "destination"):
        values = pa.array([names.get(code, code) for code in flights[column].to_pylist()])
        flights = flights.set_column(flights.schema.get_field_index(column), column, values)
    return flights, {(names.get(s, s), names.get(t, t)): v for (s, t), v in links.items()}


def three_months(out):
    """April has every link; May lacks the first two; June, run without airlines, the second."""
    for month, missing in (("2024-04", []), ("2024-05", [0, 1]), ("2024-06", [1])):
        flights, links = simulated(month)
        kept = {route: links[route] for i, route in enumerate(links) if i not in missing}
        publish(out, flights, month, kept, airlines=month != "2024-06")
    return str(out)


# Codes that a page, a terminal or a spreadsheet might take for something else.
ODD_NAMES = {
    "ORD": "</script><img src=x>",
    "ATL": "=1+1",
    "MCI": "1E5",
    "MSP": "<b>$A&amp;%{x}",
    "SFO": "\x1b[31mÅ",
    "S1": "<i>@5</i>",
}


def odd_month(out):
    flights, links = renamed(*simulated(), ODD_NAMES)
    links[ODD_NAMES["SFO"], ODD_NAMES["ATL"]] = (3,)
    return publish(out, flights, "2024-04", links)
