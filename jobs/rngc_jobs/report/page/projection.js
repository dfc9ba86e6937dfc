// Where things lie on the map: Mercator in degrees, centred on the airports.

const RADIANS = Math.PI / 180;
const OUTLYING_SHARE = 0.07; // of the airports on each side; the main area may leave them out

const northing = (latitude) =>
  Math.asinh(Math.tan(Math.max(-84, Math.min(84, latitude)) * RADIANS)) / RADIANS;

// A longitude as the one within half a turn of `centre`, so that the Pacific is not torn apart.
const near = (longitude, centre) => longitude - 360 * Math.round((longitude - centre) / 360);

// Each node's [x, y], the land to draw, and the box that holds the airports with no position.
function project(view) {
  const known = (row) => row.latitude !== null && row.longitude !== null;
  const placed = view.airports.filter(known), loose = view.nodes.filter((row) => !known(row));
  const sum = (f) => placed.reduce((total, row) => total + f(row.longitude * RADIANS), 0);
  const centre = Math.atan2(sum(Math.sin), sum(Math.cos)) / RADIANS;
  const places = new Map(
    placed.map((row) => [row.airport, [near(row.longitude, centre), northing(row.latitude)]]));
  const mapped = view.nodes.filter(known).map((row) => places.get(row.airport));
  if (loose.length > mapped.length && mapped.length < 2) {
    // A map of one airport would say nothing: it joins the layout, at its rim.
    const at = (row) => [row.airport, view.layout.get(row.airport) ?? [-1, 1]];
    return { places: new Map(view.nodes.map(at)), land: [], core: [[-1, -1], [1, 1]] };
  }
  const core = mainArea(mapped.length ? mapped : [...places.values()]);
  const land = view.coastlines.map(([longitudes, latitudes]) => {
    const middle = longitudes.reduce((a, b) => a + b) / longitudes.length;
    const shift = near(middle, centre) - middle;
    return longitudes.map((longitude, i) => [longitude + shift, northing(latitudes[i])]);
  });
  if (!loose.length) return { places, land, core };

  const [[left, bottom], [right, top]] = core;
  const half = Math.max(right - left, top - bottom, 8) *
    Math.min(0.5, 0.08 + Math.sqrt(loose.length / mapped.length) / 3);
  const middle = [right + 1.4 * half, (bottom + top) / 2];
  const inBox = (point, scale = 1) => point.map((value, i) => middle[i] + value * half * scale);
  for (const row of loose) places.set(row.airport, inBox(view.layout.get(row.airport), 0.85));
  const box = [inBox([-1, -1]), inBox([1, 1])];
  return { places, land, box, core: bounds([...core, ...box]) };
}

function bounds(points) {
  if (!points.length) return [[-170, -60], [170, 80]];
  return [Math.min, Math.max].map((end) => [0, 1].map((i) => end(...points.map((p) => p[i]))));
}

// The bounds without the far islands that would shrink the rest to a corner.
function mainArea(points) {
  const fences = [0, 1].map((i) => {
    const sorted = points.map((p) => p[i]).sort((a, b) => a - b);
    const skipped = Math.floor(sorted.length * OUTLYING_SHARE);
    const low = sorted[skipped], high = sorted.at(-1 - skipped);
    return [low - (high - low) * 0.3, high + (high - low) * 0.3];
  });
  return bounds(points.filter((p) => fences.every(([low, high], i) => low <= p[i] && p[i] <= high)));
}

// Axis ranges that show the bounds in a frame of `size` pixels, at one scale both ways.
function frame([low, high], size, least) {
  const scale = Math.max(...[0, 1].map((i) => Math.max(high[i] - low[i], least) / (size[i] - 56)));
  return [0, 1].map((i) => [-1, 1].map((side) => (low[i] + high[i] + side * size[i] * scale) / 2));
}
