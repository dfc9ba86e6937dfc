"""One network as a file for Gephi (GraphML), QGIS (GeoJSON) or a spreadsheet (CSV)."""

import json
from pathlib import PurePath
from typing import Any

import pandas as pd

from rngc_io.errors import InputError
from rngc_jobs.results import network
from rngc_jobs.results.days import added_up
from rngc_jobs.results.formats import to_csv, to_graphml
from rngc_jobs.results.published import Row, records
from rngc_jobs.results.scope import Scope


def warnings(scope: Scope) -> list[str]:
    return scope.warnings() + network.noise_warnings(scope)


def encode(scope: Scope, name: str, list_airports: bool = False) -> bytes:
    """The content for a file called `name`. A CSV file holds the links, or else the airports."""
    airports = network.airports_of(scope)
    match PurePath(name).suffix.lower():
        case ".graphml":
            nodes = airports.dropna(subset="out_degree")
            labelled = nodes.assign(label=nodes["airport"])
            return to_graphml(labelled, _named_links(scope, airports), _about(scope))
        case ".geojson":
            return _geojson(airports, _named_links(scope, airports))
        case ".csv":
            return to_csv(airports if list_airports else _named_links(scope, airports))
    raise InputError(f"Cannot tell the format of {name}. End it in .graphml, .geojson or .csv.")


def _about(scope: Scope) -> Row:
    if len(scope.pieces) == 1:
        return scope.metrics()[0]
    return {"stratum": scope.stratum, "month": scope.period, **network.trust(scope)}


def _with_the_periods_sums(links: pd.DataFrame, scope: Scope) -> pd.DataFrame:
    """A route carries minutes also in the months in which it is no link."""
    names = ["flights", "carried_minutes"]
    if not scope.has("routes"):
        return links.assign(**dict.fromkeys(names))
    sums = added_up(scope.read("routes"), network.ROUTE, names)
    own = links.drop(columns=names).merge(sums, "left")
    own.loc[own["flights"].isna(), names] = 0, None if sums[names[1]].hasnans else 0
    return own[links.columns]


def _named_links(scope: Scope, airports: pd.DataFrame) -> pd.DataFrame:
    """The most minutes first, and among equals the strongest."""
    names, links = airports.set_index("airport")["name"], network.period_links(scope)
    links = links[links["change"] != "gone"]
    if len(scope.pieces) > 1 or scope.pieces[0].only:
        links = _with_the_periods_sums(links, scope)
    links = links.sort_values("carried_minutes", ascending=False, kind="stable")
    return links.assign(
        lags=[", ".join(f"{lag} h" for lag in lags) for lags in links["lags"]],
        source_name=links["source"].map(names),
        target_name=links["target"].map(names),
    )


def _geojson(airports: pd.DataFrame, links: pd.DataFrame) -> bytes:
    """RFC 7946. A feature whose place is unknown has a null geometry."""
    placed = records(airports.dropna(subset=["longitude", "latitude"]))
    place = {row["airport"]: [row["longitude"], row["latitude"]] for row in placed}

    def feature(kind: str, row: Row, *codes: str) -> Row:
        geometry = _geometry(*map(place.get, codes)) if set(codes) <= place.keys() else None
        return {"type": "Feature", "geometry": geometry, "properties": {"kind": kind, **row}}

    features = [feature("airport", row, row["airport"]) for row in records(airports)]
    for row in records(links):
        features.append(feature("link", row, row["source"], row["target"]))
    return json.dumps({"type": "FeatureCollection", "features": features}).encode()


def _geometry(start: Any, end: Any = None) -> Row:
    """A point, or the short line to `end`, cut where it crosses the antimeridian."""
    if end is None:
        return {"type": "Point", "coordinates": start}
    parts = [[start, end]]
    if 180 < (span := abs(end[0] - start[0])) < 360:
        edge = 180 if start[0] > 0 else -180
        latitude = start[1] + (end[1] - start[1]) * abs(edge - start[0]) / (360 - span)
        parts = [[start, [edge, latitude]], [[-edge, latitude], end]]
    return {"type": "MultiLineString", "coordinates": parts}
