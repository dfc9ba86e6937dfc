"""Makes the outline under the report's map: Natural Earth's countries at 1:110 million.

Natural Earth is in the public domain. The npm package world-atlas holds its version 4.1.0.

npm pack world-atlas@2.0.2
python tools/coastlines.py world-atlas-2.0.2.tgz > jobs/rngc_jobs/report/coastlines.json
"""

import json
import sys
import tarfile
from collections.abc import Iterator
from typing import Any

import numpy as np

CREDIT = "Made with Natural Earth 4.1.0 (public domain), by tools/coastlines.py."


def outlines(topology: dict[str, Any]) -> Iterator[list[list[float]]]:
    """Each country's outer rings as [longitudes, latitudes], to a hundredth of a degree."""
    scale, shift = (topology["transform"][key] for key in ("scale", "translate"))
    # TopoJSON stores an arc as steps, and names a reversed one by its index's complement.
    arcs = [np.cumsum(arc, axis=0) * scale + shift for arc in topology["arcs"]]
    for country in topology["objects"]["countries"]["geometries"]:
        polygons = country["arcs"] if country["type"] == "MultiPolygon" else [country["arcs"]]
        for outer, *_ in polygons:
            ring = np.vstack([(arcs[i] if i >= 0 else arcs[~i][::-1])[1:] for i in outer])
            ring[:, 0] = np.unwrap(ring[:, 0], period=360)
            yield ring.T.round(2).tolist()


if __name__ == "__main__":
    with tarfile.open(sys.argv[1]) as package:
        world = json.load(package.extractfile("package/countries-110m.json"))
    print(json.dumps({"credit": CREDIT, "outlines": list(outlines(world))}, separators=(",", ":")))
