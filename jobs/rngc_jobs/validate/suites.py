"""The suites of `rngc validate`, on one cluster."""

from collections.abc import Iterator, Sequence

from rngc_configs.settings import Settings
from rngc_io.errors import InputError
from rngc_io.flights.discover import discover
from rngc_jobs.cluster import connect
from rngc_jobs.validate.real import real_tables
from rngc_jobs.validate.series import PRESETS, henon_tables, series_tables
from rngc_jobs.validate.simulated import simulator_tables

REALISATIONS_PER_MONTH = 10


def validate(
    suite: str | None,
    inputs: Sequence[str],
    settings: Settings,
    realisations: int,
    presets: Sequence[str],
) -> Iterator[str]:
    """The tables of one suite, or of all. `inputs` are real months for the suite `flights`."""
    if unknown := set(presets) - set(PRESETS):
        raise InputError(f"There is no preset {unknown.pop()}. Choose from {', '.join(PRESETS)}.")
    if inputs:
        if suite != "flights":
            raise InputError("Only `rngc validate flights` takes files.")
        discover(inputs)  # A wrong path is told before the simulations, not after.
    with connect(settings) as client:
        if suite in (None, "henon"):
            yield from henon_tables(client, realisations, presets or PRESETS)
        if suite in (None, "series"):
            yield from series_tables(client, realisations)
        if suite in (None, "flights"):
            months = max(1, realisations // REALISATIONS_PER_MONTH)
            yield from simulator_tables(client, settings, months)
        if inputs:
            yield from real_tables(client, settings, inputs)
