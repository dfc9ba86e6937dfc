"""From the reduced strata of a month to its tables. This needs neither Dask nor files."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from rngc_configs.settings import Settings
from rngc_io.output.schemas import ALL, FORMAT_VERSION, RESULT_TABLES, result_schema
from rngc_io.output.withheld import withheld
from rngc_jobs.pipeline.survey import Survey
from rngc_jobs.version import VERSION

Tables = Mapping[str, pa.Table]

TOP_SPREADERS = 5  # as many as fit a line


@dataclass(frozen=True)
class Headline:
    """The figures of the stratum `all`, and those of the airlines added up."""

    nodes: int
    links: int
    control_links: int
    spreaders: list[str]  # the most knock-on minutes first
    airlines: int
    airline_links: int
    airline_control_links: int
    withheld: list[str]  # sentences on the figures that the flights cannot support


def run_row(
    survey: Survey, settings: Settings, strata: Sequence[str], inputs: Sequence[str] = ()
) -> dict[str, Any]:
    """The month's row of `runs`, as far as it is known before the search."""
    return survey.run_columns() | {
        "format_version": FORMAT_VERSION,
        "version": VERSION,
        "settings": json.dumps(settings.deciding(), sort_keys=True),
        "inputs": list(inputs),
        "strata": list(strata),
        "tables": list(RESULT_TABLES),
        "airline_names": settings.airline_names,
    }


def month_tables(strata: Sequence[Tables], run: Mapping[str, Any]) -> dict[str, pa.Table]:
    """`runs`, and the tables of which `reduce_stratum` gave each stratum's part, `all` first."""
    tables = {name: pa.concat_tables(stratum[name] for stratum in strata) for name in strata[0]}
    return tables | {"runs": pa.Table.from_pylist([run], result_schema("runs"))}


def headline(tables: Tables) -> Headline:
    system, *others = tables["metrics"].to_pylist()
    airlines = [stratum for stratum in others if stratum["kind"] == "airline"]
    spreads = (pc.field("stratum") == ALL) & (pc.field("knock_on_minutes") > 0)
    ranking = tables["airports"].filter(spreads).sort_by([("knock_on_minutes", "descending")])
    return Headline(
        nodes=system["nodes"],
        links=system["links"],
        control_links=system["control_links"],
        spreaders=ranking["airport"][:TOP_SPREADERS].to_pylist(),
        airlines=len(airlines),
        airline_links=sum(airline["links"] for airline in airlines),
        airline_control_links=sum(airline["control_links"] for airline in airlines),
        withheld=withheld(system),
    )
