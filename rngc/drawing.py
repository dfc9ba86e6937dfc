"""A network as a plotly figure."""

from collections.abc import Hashable, Mapping, Sequence
from html import escape

import numpy as np
import pandas as pd
import plotly.graph_objects as go

LINK, NODE, SKIPPED = "#3b6ea5", "#22313f", "#b8bfc6"
WIDTHS = 4  # of lines. Each takes one trace, so that thousands of links still draw quickly.
BEND = 0.12  # of a link's length, which parts the two links of a pair that drive each other
POINTS = 11  # on each curve
ARROW = 7  # the point that has the arrowhead: past the middle, and clear of the target's label
MOST_LABELS = 60  # More would overlap, and then pointing at a series names it.


def draw(
    nodes: Sequence[Hashable], edges: pd.DataFrame, skipped: Mapping[Hashable, str]
) -> go.Figure:
    """Places are complex numbers, with the nodes clockwise on the unit circle."""
    places = 1j * np.exp(-2j * np.pi * np.arange(len(nodes)) / len(nodes))
    place_of = dict(zip(nodes, places, strict=True))
    start, end = (np.array([place_of[n] for n in edges[c]])[:, None] for c in ("source", "target"))
    along = np.append(np.linspace(0, 1, POINTS), np.nan)  # NaN parts one curve from the next.
    curves = start + (end - start) * (along + 4j * BEND * along * (1 - along))
    weights = np.maximum(edges["weight"].to_numpy(), 1e-9)
    widths = np.ceil(WIDTHS * np.sqrt(weights / weights.max(initial=1e-9)))

    figure = go.Figure()
    for width in np.unique(widths):
        points, line = curves[widths == width].ravel(), {"width": width, "color": LINK}
        figure.add_scatter(x=points.real, y=points.imag, mode="lines", line=line, hoverinfo="skip")
    heading = 90 - np.angle(curves[:, ARROW + 1] - curves[:, ARROW - 1], deg=True)
    figure.add_scatter(
        x=curves[:, ARROW].real,
        y=curves[:, ARROW].imag,
        mode="markers",
        marker={
            "symbol": "triangle-up",
            "angle": heading,
            "size": 8 + 2 * widths,
            "color": LINK,
            "opacity": 1,
        },
        hovertext=[_described(edge) for edge in edges.to_dict("records")],
        hoverinfo="text",
    )
    figure.add_scatter(
        x=places.real,
        y=places.imag,
        mode="markers+text" if len(nodes) <= MOST_LABELS else "markers",
        marker={"size": 12, "color": [SKIPPED if node in skipped else NODE for node in nodes]},
        text=[_plain(node) for node in nodes],
        textposition=[_outside(place) for place in places],
        hovertext=[_plain(f"{n}, skipped: {skipped[n]}" if n in skipped else n) for n in nodes],
        hoverinfo="text",
        cliponaxis=False,
    )
    axis = {"visible": False, "range": [-1.2, 1.2]}
    return figure.update_layout(
        xaxis=axis,
        yaxis=axis | {"scaleanchor": "x"},
        showlegend=False,
        template="plotly_white",
        margin=dict.fromkeys("lrtb", 20),
    )


def _described(edge: dict) -> str:
    return (
        f"{_plain(edge['source'])} → {_plain(edge['target'])}<br>lags {edge['lags']}<br>"
        f"{edge['weight']:.3f} nats, p = {edge['p_value']:.2g}"
    )


def _plain(name: object) -> str:
    """Plotly reads tags in its labels."""
    return escape(str(name), quote=False)


def _outside(place: complex) -> str:
    rows, columns = ("bottom", "middle", "top"), ("left", "center", "right")
    return f"{rows[round(place.imag) + 1]} {columns[round(place.real) + 1]}"
