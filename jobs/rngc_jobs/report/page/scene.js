// The layers of the map: land, arrows, dots and labels.

const ARC_POINTS = 12;
const PIXELS_PER_LABEL = 11000;
const FAINT = "#c9d0d7";

const lines = (paths) => ({
  x: paths.flatMap((path) => [...path.map((p) => p[0]), null]),
  y: paths.flatMap((path) => [...path.map((p) => p[1]), null]),
  mode: "lines", hoverinfo: "skip",
});

// A curve that bends to the left, so that a link and its reverse lie apart, and stops at `gap`.
function arc([x0, y0], [x1, y1], gap) {
  const dx = x1 - x0, dy = y1 - y0, end = Math.max(0.5, 1 - gap / Math.hypot(dx, dy));
  return Array.from({ length: ARC_POINTS + 1 }, (_, i) => {
    const t = end * i / ARC_POINTS, bend = 0.3 * t * (1 - t);
    return [x0 + t * dx - bend * dy, y0 + t * dy + bend * dx];
  });
}

function drawScene(scene, ranges) {
  const { places, land, box, nodes, ends, size, picked, colours } = scene;
  const perPixel = (ranges[0][1] - ranges[0][0]) / size[0];
  const scale = Math.min(1, 0.35 + size[0] / 1000), most = Math.max(12, ...nodes.map(degree));
  const points = nodes.map((row) => {
    const [x, y] = places.get(row.airport), colour = colours.node(row);
    const bold = picked ? row === picked : colours.leaders.includes(row);
    const lit = bold || ends.has(row.airport);
    return {
      x, y, row, bold, lit, text: (lit || (!picked && degree(row) > 0)) && row.airport,
      colour: lit ? colour : FAINT, radius: scale * (2.2 + 12 * Math.sqrt(degree(row) / most)),
    };
  });
  const pixel = (p) => [(p.x - ranges[0][0]) / perPixel, (p.y - ranges[1][0]) / perPixel];
  const room = (picked ? 3 : 1) * Math.max(14, size[0] * size[1] / PIXELS_PER_LABEL);
  const gaps = new Map(points.map((p) => [p.row.airport, (p.radius + 1) * perPixel]));
  const links = [GREY, ...PALETTE.toReversed()].flatMap((c) => arrows(scene, c, gaps, scale));
  const heads = links.filter((trace) => trace.marker)
    .flatMap(({ x, y }) => x.map((_, i) => ({ x: x[i], y: y[i], radius: 3, weight: 0.4 })));
  const annotations = labels([...points.toSorted((a, b) => b.bold - a.bold), ...heads], pixel, size, room);
  const layers = [area("land", land, "#fbfbf9")];
  if (box) {
    const [[x0, y0], [x1, y1]] = box;
    layers.push(area("box", [[[x0, y0], [x1, y0], [x1, y1], [x0, y1], [x0, y0]]], "white"));
    annotations.push(
      { x: (x0 + x1) / 2, y: y1, yanchor: "bottom", text: "Position unknown", showarrow: false });
  }
  layers.push(
    dots("faint airports", points.filter((p) => !p.lit)), ...links,
    dots("airports", points.filter((p) => p.lit)));
  return draw("map", layers, {
    xaxis: { visible: false, range: ranges[0] },
    yaxis: { visible: false, range: ranges[1], scaleanchor: "x" },
    width: size[0], height: size[1], margin: { l: 0, r: 0, t: 0, b: 0 },
    plot_bgcolor: land.length ? "#e6eef5" : "#f8fafb", dragmode: TOUCH ? false : "pan", annotations,
  }, {
    displayModeBar: true, displaylogo: false, doubleClick: false, responsive: false,
    modeBarButtons: [["zoomIn2d", "zoomOut2d", "toImage"]],
  });
}

const area = (name, paths, fillcolor) =>
  ({ ...lines(paths), name, fill: "toself", fillcolor, line: { color: "#c5ced6", width: 0.8 } });

function arrows({ links, places, colours }, color, gaps, scale) {
  const paths = links.filter((link) => colours.link(link) === color)
    .map(({ source, target }) => arc(places.get(source), places.get(target), gaps.get(target)));
  const heading = ([[x0, y0], [x1, y1]]) => Math.atan2(x1 - x0, y1 - y0) / RADIANS;
  const thin = Math.min(1, Math.max(0.5, Math.sqrt(80 / links.length))) * scale;
  return paths.length ? [
    { ...lines(paths), name: "links", opacity: 0.7, line: { color, width: 1.5 * thin } },
    {
      name: "arrowheads", mode: "markers", hoverinfo: "skip",
      x: paths.map((path) => path.at(-1)[0]), y: paths.map((path) => path.at(-1)[1]),
      marker: {
        symbol: "arrow", size: 4 + 7 * thin, color, angle: paths.map((path) => heading(path.slice(-2))),
      },
    },
  ] : [];
}

const dots = (name, points) => ({
  name, mode: "markers", x: points.map((p) => p.x), y: points.map((p) => p.y),
  customdata: points.map((p) => p.row.airport), hoverinfo: "text",
  hovertext: points.map(({ row }) => `<b>${plain(row.airport)}</b> ${plain(shortName(row))}<br>` +
    `passes delay to ${number(row.out_degree)}, takes it from ${number(row.in_degree)}`),
  marker: {
    size: points.map((p) => 2 * p.radius), color: points.map((p) => p.colour),
    opacity: 1, line: { color: "white", width: 0.8 },
  },
});
