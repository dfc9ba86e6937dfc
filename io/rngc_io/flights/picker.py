"""Choosing a table's columns: from its header, its title lines and the hive folders above it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from rngc_configs.inputs import Meaning
from rngc_io.arrays import text_array
from rngc_io.errors import InputError
from rngc_io.flights import layouts
from rngc_io.flights.schema import OPTIONAL
from rngc_io.flights.sheet import Sheet
from rngc_io.text.blocks import UNDECODED
from rngc_io.text.cells import Cells, Table

# A table with fewer known columns than this is about something else, such as airports or weather.
FEWEST_COLUMNS = 5
MOST_LISTED = 40
# Each of these columns is worth reading only in a file that lacks the better ones beside it.
STAND_INS: dict[Meaning, set[Meaning]] = {
    "year": {"flight_date"},
    "month": {"flight_date"},
    "day": {"flight_date"},
    "departure_lateness": {"departure_delay"},
    "arrival_lateness": {"arrival_delay"},
    "elapsed_time": {"arrival_delay", "cancelled"},
}
# The same for columns that have one of `layouts.VAGUE_NAMES`.
LAST_RESORTS: dict[Meaning, set[Meaning]] = {
    "flight_date": {"year", "month", "day"},
    "flight_number": {"airline"},
}
# For each end of a flight: the runway's time, the taxi time, and the gate's time and delay.
RUNWAYS: tuple[tuple[Meaning, Meaning, Meaning, Meaning], ...] = (
    ("take_off", "taxi_out", "actual_departure", "departure_delay"),
    ("landing", "taxi_in", "actual_arrival", "arrival_delay"),
)
# No flight depends on these columns, so a repeated name among them refuses no file.
EXTRAS = frozenset({*OPTIONAL.names, "taxi_out", "taxi_in", "elapsed_time"})
# The words by which a title says which end of its flights it names.
TITLE_WORDS: dict[Meaning, str] = {"origin": "origin|depart", "destination": "destination|arriv"}
_TITLE_CODE = re.compile(r"\((?!UTC|GMT)([A-Z]{3,4})\)|:\W*(?!UTC|GMT)([A-Z]{3,4})\W*$")


class NotFlightsError(InputError):
    """A table that is not about flights at all."""


@dataclass(frozen=True)
class Picker:
    custom: Mapping[Meaning, str]
    partitions: Mapping[str, str] = field(default_factory=dict)
    titles: Sequence[str] = ()  # the lines above the header

    def count_known(self, header: Sequence[str]) -> int:
        return len(layouts.match(header, self.custom))

    def places(self, header: Sequence[str]) -> list[int]:
        """The columns to read. A header that lacks one is refused before any row is read."""
        return sorted(set(self._pick(header).values()))

    def sheet(self, table: Table) -> Sheet:
        """The table's picked columns, together with those that its title and folders add."""
        places = self._pick(table.names)
        if not table.columns:
            return Sheet({}, {})
        names = {meaning: table.names[place].strip() for meaning, place in places.items()}
        cells = {meaning: table.columns[place] for meaning, place in places.items()}
        rows = len(next(iter(cells.values())).index)
        titled = self._in_titles(names)
        if titled and any(names[meaning] in cells[meaning].texts() for meaning in cells):
            raise InputError(
                "its title names one airport, but it joins several exports. Give each its own file."
            )
        added = {m: each for m, each in (titled | self._in_folders()).items() if m not in cells}
        for meaning, (name, value) in added.items():
            names[meaning] = name
            cells[meaning] = Cells(text_array([value]), np.zeros(rows, np.int8))
        return Sheet(
            names,
            cells,
            frozenset(added),
            self._vague(names),
            table.lines,
            table.broken,
            table.broken_example,
        )

    def _pick(self, header: Sequence[str]) -> dict[Meaning, int]:
        found = layouts.match(header, self.custom)
        names = {meaning: header[places[0]].strip() for meaning, places in found.items()}
        outside = self._in_titles(names) | self._in_folders()
        names = {meaning: name for meaning, (name, _) in outside.items()} | names
        if "status" in found and layouts.missing(names) == [layouts.ARRIVAL]:
            found["actual_arrival"] = found["status"]  # It may say "Landed 7:49 AM".
            names["actual_arrival"] = names["status"]
        self._require(names, header, is_about_flights=len(found) >= FEWEST_COLUMNS)
        for meaning in self._vague(names) & found.keys():
            if names.keys() >= LAST_RESORTS[meaning]:
                del found[meaning]
        for meaning in found.keys() & STAND_INS:
            if found.keys() >= STAND_INS[meaning]:
                del found[meaning]
        for runway, taxi, gate, delay in RUNWAYS:
            if layouts.means(names.get(gate, ""), runway) and delay not in found:
                found.pop(taxi, None)  # The runway's time is read as the gate's.
            elif taxi in found and found.keys() & {gate, delay} and runway not in self.custom:
                found.pop(runway, None)  # Minutes are quicker to read, and say the same.
        for meaning, places in found.items():
            if len(places) > 1 and meaning not in EXTRAS:
                raise InputError(f"it has {len(places)} columns named {names[meaning]}. Keep one.")
        return {meaning: places[0] for meaning, places in found.items() if len(places) == 1}

    def _vague(self, names: Mapping[Meaning, str]) -> frozenset[Meaning]:
        guessed = (names.keys() - self.custom.keys()) & LAST_RESORTS.keys()
        return frozenset(m for m in guessed if layouts.key(names[m]) in layouts.VAGUE_NAMES)

    def _in_folders(self) -> dict[Meaning, tuple[str, str]]:
        folders = list(self.partitions.items())
        found = layouts.match(list(self.partitions), self.custom)
        return {meaning: folders[places[-1]] for meaning, places in found.items()}

    def _in_titles(self, names: Mapping[Meaning, str]) -> dict[Meaning, tuple[str, str]]:
        """The one airport of a list of arrivals or departures, if its title leaves no doubt."""
        if len(absent := TITLE_WORDS.keys() - names.keys()) != 1:
            return {}
        (end,), (other,) = absent, TITLE_WORDS.keys() - absent
        codes = {
            "".join(found)
            for line in self.titles
            if re.search(f"(?i){TITLE_WORDS[end]}|airport", line)
            and not re.search(f"(?i){TITLE_WORDS[other]}", line)
            for found in _TITLE_CODE.findall(line)
        }
        return {end: ("the title's airport", codes.pop())} if len(codes) == 1 else {}

    def _require(
        self, names: Mapping[Meaning, str], header: Sequence[str], is_about_flights: bool
    ) -> None:
        listed = f"Its columns are {', '.join(repr(name[:40]) for name in header[:MOST_LISTED])}"
        listed += f" and {len(header) - MOST_LISTED} more. " if header[MOST_LISTED:] else ". "
        if not is_about_flights and any(map(UNDECODED.search, header)):
            listed += "Its header is in another encoding: set encoding under [input]. "
        unmatched = {meaning: name for meaning, name in self.custom.items() if meaning not in names}
        wrong = ", ".join(
            f"no column {name}, which [input.columns] calls {meaning}"
            for meaning, name in unmatched.items()
        )
        absent = layouts.missing({**unmatched, **names})
        try:
            layouts.require(names, absent, f"It has {wrong}. {listed}" if wrong else listed)
            if wrong:
                raise InputError(f"it has {wrong}. {listed}".strip())
        except InputError as error:
            raise (error if is_about_flights else NotFlightsError(error)) from None
