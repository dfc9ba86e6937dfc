// Where things lie on the map: Mercator in degrees, centred on the airports.

const RADIANS = Math.PI / 180;
const OUTLYING_SHARE = 0.07; // of the flights on each side; the main area may leave them out
const LEAST_GAIN = 1.7; // in scale; for less, no airport is left out of view
const LEAST_DEGREES = 8; // A closer view of a lone airport would show no coast to place it by.
const FRAME_PIXELS = 20; // on each side, for the outermost dots and their labels

const northing = (latitude) =>
  Math.asinh(Math.tan(Math.max(-84, Math.min(84, latitude)) * RADIANS)) / RADIANS;

// A longitude as the one within half a turn of `centre`, so that the Pacific is not torn apart.
const near = (longitude, centre) => longitude - 360 * Math.round((longitude - centre) / 360);

// Each airport's [x, y], the land as a path, the corners of the main area, and the box that holds
// the airports with no position.
export function project({ airports, layout }, coastlines) {
  const known = (row) => row.latitude !== null && row.longitude !== null;
  const placed = airports.filter(known),
    loose = airports.filter((row) => !known(row));
  if (loose.length > placed.length && placed.length < 2) {
    // A map of one airport would say nothing: it joins the layout, at its rim.
    const at = (row) => [row.airport, layout.get(row.airport) ?? [-1, 1]];
    return {
      points: new Map(airports.map(at)),
      core: [
        [-1, -1],
        [1, 1],
      ],
    };
  }
  const total = (f) => placed.reduce((sum, row) => sum + f(row.longitude * RADIANS), 0);
  const centre = Math.atan2(total(Math.sin), total(Math.cos)) / RADIANS;
  const points = new Map(
    placed.map((row) => [row.airport, [near(row.longitude, centre), northing(row.latitude)]]),
  );
  const core = mainArea(placed.map((row) => [...points.get(row.airport), row.flights + 1]));
  const land = coastlines.map((outline) => pathOf(outline, centre)).join("");
  if (!loose.length) return { points, land, core };

  const [[left, bottom], [right, top]] = core;
  const half =
    Math.max(right - left, top - bottom, LEAST_DEGREES) *
    Math.min(0.5, 0.05 + Math.sqrt(loose.length / placed.length) / 3);
  const middle = [right + 1.4 * half, (bottom + top) / 2];
  const inBox = (point, scale = 1) => point.map((value, i) => middle[i] + value * half * scale);
  for (const row of loose)
    points.set(row.airport, inBox(layout.get(row.airport) ?? [0, 0], loose.length > 1 ? 0.85 : 0));
  const box = [inBox([-1, -1]), inBox([1, 1])];
  return { points, land, box, core: bounds([...core, ...box]) };
}

function pathOf([longitudes, latitudes], centre) {
  const middle = longitudes.reduce((a, b) => a + b) / longitudes.length,
    shift = near(middle, centre) - middle;
  const corner = (x, i) => `${(x + shift).toFixed(2)} ${northing(latitudes[i]).toFixed(2)}`;
  return `M${longitudes.map(corner).join("L")}Z`;
}

export const bounds = (points) =>
  [Math.min, Math.max].map((end) => [0, 1].map((i) => end(...points.map((p) => p[i]))));

// The bounds without the far places that would shrink the rest to a corner. A point is [x, y, flights].
function mainArea(points) {
  const flights = points.reduce((sum, p) => sum + p[2], 0);
  const firstAfterOutliers = (ordered) => {
    let passed = 0;
    return ordered.find((p) => (passed += p[2]) > OUTLYING_SHARE * flights);
  };
  const fences = [0, 1].map((i) => {
    const ordered = points.toSorted((a, b) => a[i] - b[i]);
    const low = firstAfterOutliers(ordered)[i],
      high = firstAfterOutliers(ordered.toReversed())[i];
    return [low - (high - low) * 0.3, high + (high - low) * 0.3];
  });
  const core = bounds(
    points.filter((p) => fences.every(([low, high], i) => low <= p[i] && p[i] <= high)),
  );
  const whole = bounds(points),
    size = ([low, high]) => Math.max(high[0] - low[0], high[1] - low[1]);
  return size(whole) < LEAST_GAIN * size(core) ? whole : core;
}

// A camera is the point at the map's centre and the `span` of its width. This one shows the bounds.
export function framing([low, high], size, hasLand) {
  const extent = (i) => Math.max(high[i] - low[i], hasLand ? LEAST_DEGREES : 0);
  const perPixel = Math.max(...[0, 1].map((i) => extent(i) / (size[i] - 2 * FRAME_PIXELS)));
  return { x: (low[0] + high[0]) / 2, y: (low[1] + high[1]) / 2, span: perPixel * size[0] };
}

export const toPixel =
  ({ x, y, span }, [width, height]) =>
  (point) => [
    width / 2 + ((point[0] - x) * width) / span,
    height / 2 - ((point[1] - y) * width) / span,
  ];

// The camera once what lay at the pixel `from` lies at `to`, and all is `zoom` times as large.
export function moved(camera, size, from, to, zoom) {
  const span = Math.min(1000, Math.max(0.2, camera.span / zoom));
  const shift = (i) =>
    ((from[i] - size[i] / 2) * camera.span - (to[i] - size[i] / 2) * span) / size[0];
  return { x: camera.x + shift(0), y: camera.y - shift(1), span };
}
