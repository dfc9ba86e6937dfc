"""Each flight's candidate, from its own aircraft where that is known and else from a guess."""

from dataclasses import dataclass, replace

import numpy as np

from rngc_jobs.model.legs import Legs
from rngc_jobs.model.links.aircraft import Aircraft
from rngc_jobs.model.links.conditions import Conditions
from rngc_jobs.model.links.inbound import Candidate, Inbound
from rngc_jobs.model.month import Month


@dataclass(frozen=True)
class Sources:
    aircraft: Aircraft | None
    guesses: Inbound
    max_lag: int

    @classmethod
    def of(cls, month: Month, conditions: Conditions) -> "Sources":
        legs, stays, max_lag = month.legs, month.stays, month.method.max_lag
        if month.method.source == "departure":
            return cls(None, Inbound.of_departures(legs), max_lag)
        if (aircraft := Aircraft.of(month, conditions.airports)) is None:
            return cls(None, Inbound.of_arrivals(legs, stays), max_lag)
        spare = replace(stays, arrivals=stays.arrivals.among(aircraft.spare))
        guessed = np.flatnonzero(~aircraft.are_known(legs))
        return cls(aircraft, Inbound.of_arrivals(legs, spare, guessed), max_lag)

    def known(self, legs: Legs) -> np.ndarray:
        """For each flight, whether its aircraft is."""
        return self.aircraft.are_known(legs) if self.aircraft else np.zeros(len(legs), bool)

    def candidate(
        self, legs: Legs, slot: np.ndarray, moved: bool
    ) -> tuple[Candidate, list[np.ndarray]]:
        """For flights that arrived, which may have been `moved` to another day or origin. Also the
        conditions that only known aircraft have."""
        if self.aircraft is None:
            return self.guesses.candidate(legs, slot, self.max_lag), []
        candidate, given = self.aircraft.candidate(legs, self.max_lag, moved)
        (rows,) = (~self.known(legs)).nonzero()
        guessed = self.guesses.candidate(legs[rows], slot[rows], self.max_lag)
        for column, values in zip(candidate, guessed, strict=True):
            column[rows] = values
        return candidate, given
