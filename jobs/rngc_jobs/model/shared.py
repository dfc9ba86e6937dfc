"""What the tasks of one month share."""

from dataclasses import dataclass

import numpy as np

from rngc_configs.method import Method
from rngc_io.airports import Airport
from rngc_jobs.model.conditions import Conditions
from rngc_jobs.model.geography import Clocks
from rngc_jobs.model.inbound import Inbound
from rngc_jobs.model.legs import Legs
from rngc_jobs.model.matrix import Stratum
from rngc_jobs.model.phantoms import Neighbours


@dataclass(frozen=True)
class RouteInputs:
    """What the default search reads beside the flights into its target."""

    inbound: Inbound
    conditions: Conditions
    neighbours: Neighbours


@dataclass(frozen=True)
class Month:
    name: str
    method: Method
    legs: Legs
    airports: tuple[Airport, ...]  # as `legs` numbers them
    clocks: Clocks
    strata: dict[str, Stratum]
    routes: RouteInputs | None  # None for the presets that read hourly means alone

    @property
    def targets(self) -> list[str]:
        """The airports that are nodes of any stratum, the costliest first."""
        nodes = np.unique(np.concatenate([stratum.nodes for stratum in self.strata.values()]))
        arrivals = np.bincount(self.legs.destination, minlength=len(self.airports))[nodes]
        return [self.legs.airports[node] for node in nodes[np.argsort(-arrivals, kind="stable")]]
