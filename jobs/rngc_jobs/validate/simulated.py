"""The whole job on simulated flights, scored against the links that really carry delay."""

import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from rngc_configs.inputs import InputSettings
from rngc_configs.settings import Settings
from rngc_io.output.schemas import ALL
from rngc_io.storage import locate, reaching, write
from rngc_io.tables import read_table
from rngc_jobs.pipeline.outcome import Outcome
from rngc_jobs.pipeline.run import run
from rngc_jobs.simulate.flights import System, routes, world
from rngc_jobs.simulate.flying import by_route, without_tails
from rngc_jobs.validate.scoring import Tally, markdown

if TYPE_CHECKING:
    from distributed import Client

FIRST_MONTH = np.datetime64("2024-05")
SCENARIOS = {
    "local weather": System(),
    "and 10 storms a month": System(storms=10),
    "and two flights a day, not three": System(storms=10, flights_per_route=2),
}


@dataclass(frozen=True)
class Score:
    search: Tally
    busiest: Tally  # of naming as many of the busiest routes
    route_map: Tally  # of naming every route
    minutes_held: float  # the share of the carried minutes that lies on the links found
    minutes_on_busiest: float
    delay_spread_minutes: float  # the standard deviation of a flight's arrival delay


def score_system(
    system: System,
    seeds: Sequence[int],
    out: str,
    settings: Settings,
    client: "Client | None" = None,
    bars: bool = False,
    on_outcome: Callable[[Outcome], None] = lambda outcome: None,
    tails: bool = True,
) -> Score:
    """Write a month of flight logs for each seed under `out`, run the job on them, and score
    the stratum `all`."""
    months = {str(FIRST_MONTH + index): seed for index, seed in enumerate(seeds)}
    files, delays, carried, traffic = [], [], {}, {}
    carries: dict[tuple[str, str, str], bool] = {}
    for month, seed in months.items():
        made = world(system, month, seed)
        flights = made.flights() if tails else without_tails(made.flights())
        files.append(_save(flights, f"{out}/flights/simulated-{month}.parquet"))
        delays.append(made.delay)
        carried[month] = made.carried_by_route().groupby(level=[1, 2]).sum()
        traffic[month] = by_route(made.legs, made.legs.arrived * 1).groupby(level=[1, 2]).sum()
        carries |= {(month, *route): true for route, true in routes(made).items()}
    # The user's layout and window are meant for real files. Each month here is another system.
    settings = settings.model_copy(update={"input": InputSettings(), "window": 1})
    run(files, out, settings, force=True, client=client, bars=bars, on_outcome=on_outcome)
    edges = read_table(out, "edges", months).to_pylist()
    found = {(e["month"], e["source"], e["target"]) for e in edges if e["stratum"] == ALL}
    true = {route for route, is_link in carries.items() if is_link}
    spread = float(np.nanstd(np.concatenate(delays)))
    minutes = pd.concat(carried)
    links = Counter(month for month, *_ in found)
    busiest = {(m, *route) for m in months for route in traffic[m].nlargest(links[m]).index}
    ours, naive, every = (Tally.of(named, true) for named in (found, busiest, carries))
    held, naive_held = (
        minutes[minutes.index.isin(n)].sum() / minutes.sum() for n in (found, busiest)
    )
    return Score(ours, naive, every, held, naive_held, spread)


def simulator_tables(client: "Client", settings: Settings, months: int) -> Iterator[str]:
    rows, settings = [], settings.model_copy(update={"airlines": "none", "random_networks": 2})
    seeds = range(100, 100 + months)
    for (name, system), tails in product(SCENARIOS.items(), (True, False)):
        with tempfile.TemporaryDirectory() as out:
            score = score_system(system, seeds, out, settings, client, tails=tails)
        found = score.search.precision, score.search.recall, score.minutes_held
        naive = score.busiest.precision, score.busiest.recall, score.minutes_on_busiest
        spread = f"{score.delay_spread_minutes:.0f} min"
        rows.append((name, spread, "yes" if tails else "no", *found, *naive))
    figures = ("precision", "recall", "carried minutes")
    header = ("system", "spread of delay", "tails", *figures, *(f"naive: {f}" for f in figures))
    yield markdown(f"Simulated flights, {months} months each", header, rows)


def _save(flights: pa.Table, url: str) -> str:
    content = pa.BufferOutputStream()
    pq.write_table(flights, content)
    with reaching(url):
        write(*locate(url), content.getvalue().to_pybytes())
    return url
