"""What airports share. A link must explain delay beyond it, so that weather is not read as
propagation. It comes from the whole system's flights, for an airline's network too."""

from dataclasses import dataclass

import numpy as np

from rngc_jobs.model.legs import Legs, hour_of_day, run_numbers
from rngc_jobs.model.links.damping import Hourly, damped

REGION_KM = 300  # about the size of a weather front; neighbours count by a Gaussian of this width


@dataclass(frozen=True)
class Conditions:
    """Damped delay beyond what is usual at each airport and hour of the day, over two hours."""

    usual: np.ndarray  # airports × hours of the day
    airports: Hourly  # of the arrivals at each
    traffic: Hourly  # of the flights from or to each airport
    airlines: Hourly
    stations: Hourly  # of each airline's flights from or to each airport that it serves
    station_row: np.ndarray  # by the station's number
    system: Hourly
    regions: Hourly  # of each airport's neighbours, without itself
    nearness: np.ndarray  # airports × airports

    @classmethod
    def of(cls, legs: Legs, kilometres: np.ndarray) -> "Conditions":
        def by(group: np.ndarray, groups: int) -> Hourly:
            return Hourly.of(late, group, arrival, (groups, legs.hours))

        arrived = legs.arrived
        late, arrival = damped(legs.arrival_delay[arrived]), legs.arrival[arrived]
        destination = legs.destination[arrived]
        hourly = by(destination, len(legs.airports))
        usual, airports = hourly.usual(), hourly.without_rhythm().two_hours()
        late -= usual[destination, hour_of_day(arrival)]

        ends = [legs.station(airport)[arrived] for airport in (legs.origin, legs.destination)]
        served = np.bincount(np.concatenate(ends)) > 0
        station_row = np.cumsum(served, dtype=np.int32) - 1
        leaving, coming = (by(station_row[end], served.sum()) for end in ends)

        spread = kilometres / REGION_KM
        nearness = np.where(spread < 5, np.exp(-(spread**2) / 2), 0)  # Tiny floats multiply slowly.
        np.fill_diagonal(nearness, 0)
        return cls(
            usual,
            airports,
            airports + by(legs.origin[arrived], len(legs.airports)).two_hours(),
            by(legs.airline[arrived], len(legs.airlines)).two_hours(),
            (leaving + coming).two_hours(),
            station_row,
            Hourly(airports.total.sum(axis=0), airports.flights.sum(axis=0)),
            Hourly(nearness @ airports.total, nearness @ airports.flights),
            nearness,
        )

    def at_target(self, target: int, legs: Legs, late: np.ndarray) -> "TargetConditions":
        """For the flights that arrived at `target`, whose damped delay is `late`."""
        hour, here = legs.arrival // 60, self.airports[target]
        hour_before = (hour - 1) % legs.hours
        late = late - self.usual[target, hour_of_day(legs.arrival)]

        def own(group: np.ndarray) -> Hourly:
            hourly = Hourly.of(late, group, legs.arrival, (group.max() + 1, legs.hours))
            return hourly.at(group, hour) + hourly.at(group, hour_before)

        airline = (np.cumsum(np.bincount(legs.airline) > 0) - 1)[legs.airline]
        on_route = own(run_numbers(legs.origin))
        return TargetConditions(
            self,
            legs,
            np.array([here.mean()[hour - 2], (here[hour] - on_route).mean()]),
            (self.system - here)[hour],
            on_route,
            self.airlines.at(legs.airline, hour) - own(airline),
            own(run_numbers(legs.origin, legs.airline)),
        )

    def around(self, source: np.ndarray, hour: np.ndarray, target: int) -> np.ndarray:
        """The damped delay of the source's neighbours, other than the target, up to `hour`."""
        hour = hour % len(self.system.total)
        own_part = self.airports[target][hour] * self.nearness[target][source]
        return (self.regions.at(source, hour) - own_part).mean()


@dataclass(frozen=True)
class TargetConditions:
    """By flight into one target."""

    month: Conditions
    legs: Legs
    at_target: np.ndarray  # two rows: its own past, and its arrivals on other routes
    system: Hourly  # without the arrivals at the target
    on_route: Hourly
    airline: Hourly  # the flight's own, without its arrivals at the target
    airline_on_route: Hourly

    def of_routes(self, origin: np.ndarray, leaving_hour: np.ndarray) -> list[np.ndarray]:
        """All five conditions, for flights that are taken to leave `origin` at `leaving_hour`.

        The system and the airline leave out their flights from and to the origin too. Those are
        late for the very reason that is being tested, and would hide a hub's links.
        """
        month, legs = self.month, self.legs
        hour, station = legs.arrival // 60, month.station_row[legs.station(origin)]
        twice = origin == legs.origin  # Then the route's flights are left out at both ends.
        system = self.system - month.traffic.at(origin, hour) + self.on_route * twice
        airline = self.airline - month.stations.at(station, hour) + self.airline_on_route * twice
        region = month.around(origin, leaving_hour - 1, legs.destination[0])
        return [*self.at_target, system.mean(), airline.mean(), region]
