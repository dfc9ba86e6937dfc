"""What lies under the network: coastlines, or a layout for airports with no position."""

import json
from importlib.resources import files

import numpy as np
import pandas as pd


def coastlines() -> list[list[list[float]]]:
    """Each country's outlines as [longitudes, latitudes], from Natural Earth at 1:110 million."""
    return json.loads((files(__package__) / "coastlines.json").read_bytes())["outlines"]


def graph_layout(airports: pd.DataFrame, links: pd.DataFrame) -> list[tuple[str, float, float]]:
    """A place within the unit circle for each airport with no position, alike in every month."""
    unknown = airports["latitude"].isna() | airports["longitude"].isna()
    codes = sorted(set(airports["airport"][unknown]))
    if not codes:
        return []
    import networkx as nx  # Most reports need not wait a tenth of a second for it.

    among = links[links["source"].isin(codes) & links["target"].isin(codes)]
    graph = nx.Graph(sorted(set(zip(among["source"], among["target"], strict=True))))
    # Left loose, the other pieces would fly off and squeeze the largest into a dot.
    pieces = sorted(map(sorted, nx.connected_components(graph)), key=len, reverse=True)
    hubs = [max(piece, key=graph.degree) for piece in pieces]
    graph.add_edges_from((hubs[0], hub) for hub in hubs[1:])
    # A round's cost grows with the square of the airports.
    rounds = int(np.clip(2e7 / (1 + len(graph)) ** 2, 5, 100))
    places = nx.spring_layout(graph, iterations=rounds, seed=0)
    radius = max((np.hypot(*place) for place in places.values()), default=0) / 0.88
    places = {code: place / radius for code, place in places.items()}
    unlinked = [code for code in codes if code not in places]
    places |= nx.circular_layout(unlinked) if len(unlinked) > 1 else dict.fromkeys(unlinked, (1, 0))
    return [(code, round(float(x), 3), round(float(y), 3)) for code, (x, y) in places.items()]
