"""`rngc retime` from start to exit, or its advice followed in the next month.

python -m benchmarks.retime OUT PERIOD             the time for the period's largest airline
python -m benchmarks.retime OUT PERIOD --advice    the tables of `rngc validate flights`, from OUT
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import cost
from rngc_jobs.advice.flown import COLUMNS
from rngc_jobs.results.scope import Scope
from rngc_jobs.validate.advice import Airlines, advice_tables

ROUNDS = 3


def measure(out: str, period: str, rounds: int = ROUNDS) -> Iterator[str]:
    flights = Scope.of_flights(out, period).flights(["airline"])["airline"].value_counts()
    airline = flights.idxmax()
    yield f"{airline}, {flights.max():,} flights"
    with TemporaryDirectory() as folder:
        plan = f"{folder}/plan.csv"
        Path(plan).write_text("airline,flight_number,source,target,shift_minutes\n")
        for name, options in {"retime": ["--to", plan], "replay": [plan]}.items():
            command = [cost.RNGC, name, out, *options, "--airline", airline, "--month", period]
            yield f"{name}: {sorted(cost.measure(command) for _ in range(rounds))[rounds // 2]}"


def advice(out: str, period: str) -> Iterator[str]:
    scope, months = Scope.of_flights(out, period), {}
    for piece in scope.pieces:
        turns = scope.output.read("turns", piece.month).to_pandas()
        months[piece.month] = Airlines.published(scope.flights_of(piece, COLUMNS), turns)
    return advice_tables(months)


if __name__ == "__main__":
    print("\n".join((advice if "--advice" in sys.argv else measure)(*sys.argv[1:3])))
