"""`rngc demo`."""

from typing import Annotated

import typer

from rngc_jobs.cli import logs, options
from rngc_jobs.cli.run import show


def demo(
    out: Annotated[str, typer.Option(metavar="DIR", help="For flights, tables, report.")] = "demo",
    seed: Annotated[int, typer.Option(metavar="N", help="Another seed, another system.")] = 0,
    workers: options.Workers = None,
) -> None:
    """Simulate a month with a known answer, run the whole job on it, and score the result."""
    from rngc_configs.settings import load_settings
    from rngc_jobs.validate.demo import demo

    score, report = demo(out, load_settings(seed=seed, workers=workers), logs.shows_bar(), show)
    search, busiest, routes = score.search, score.busiest, score.route_map
    print(f"Of {routes.right + routes.false} routes, {routes.right} truly carry delay.")
    print(f"  rngc:               precision {search.precision:.2f}, recall {search.recall:.2f}")
    print(f"  the busiest routes: precision {busiest.precision:.2f}, recall {busiest.recall:.2f}")
    print(f"  naming every route: precision {routes.precision:.2f}, recall {routes.recall:.2f}")
    print(f"rngc's links hold {score.minutes_held:.0%} of the minutes that aircraft carried.")
    print(f"The tables are in {out}, and the report is {report}")
