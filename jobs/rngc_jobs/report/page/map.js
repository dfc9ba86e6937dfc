// The network on the map.

const ARC_POINTS = 12;
const PIXELS_PER_LABEL = 11000;

async function showMap(view) {
  const { picked } = view, map = byId("map"), geometry = project(view), { places } = geometry;
  const links = picked
    ? view.links.filter((link) => link.source === picked.airport || link.target === picked.airport)
    : view.links.slice(0, Number(byId("shown").value));
  const ends = new Set([...links.flatMap((link) => [link.source, link.target]), picked?.airport]);
  const nodes = view.airports
    .filter((row) => places.has(row.airport) && (row.out_degree !== null || row === picked))
    .sort((a, b) => degree(b) - degree(a));
  const at = (rows) => rows.map((row) => places.get(row.airport));
  const extent = byId("extent").value === "whole" ? bounds([...geometry.core, ...at(nodes)])
    : picked ? bounds([...geometry.core, ...at(nodes.filter((row) => ends.has(row.airport)))])
    : geometry.core;
  const size = [map.clientWidth, map.clientHeight];
  const scene = { ...geometry, links, nodes, ends, size, picked, colours: colouring(view) };
  for (const id of ["shown", "colouring"]) byId(id).disabled = Boolean(picked);
  fill("map-legend", scene.colours.legend.map(([text, colour]) =>
    element("span", {}, element("i", { style: `background: ${colour}` }), text)));

  const drawAt = (ranges) => {
    const beyond = at(nodes).filter((p) => ranges.some(([a, b], i) => p[i] < a || p[i] > b)).length;
    fill("map-note", `Showing ${number(links.length)} of ${count(view.links.length, "link")}.`,
      beyond && ` Outside this view: ${count(beyond, "airport")}.`,
      !geometry.land.length && " The airports have no known position, so their links lay them out.");
    return drawScene(scene, ranges);
  };
  await drawAt(frame(extent, size, geometry.land.length ? 8 : 0));
  onAirportClick("map", (code) => choose({ airport: code === picked?.airport ? "" : code }));
  map.removeAllListeners("plotly_relayout"); // Arrowheads and labels depend on the zoom.
  map.on("plotly_relayout", () => drawAt([map.layout.xaxis.range, map.layout.yaxis.range]));
}

const degree = (row) => row.in_degree + row.out_degree;

// The colour of each link and node, and the legend that explains them.
function colouring(view) {
  if (view.picked) {
    const code = view.picked.airport;
    const sources = new Set(view.links.filter((l) => l.target === code).map((l) => l.source));
    return {
      link: (link) => (link.target === code ? RED : BLUE),
      node: (row) => (row === view.picked ? INK : sources.has(row.airport) ? RED : BLUE),
      legend: [[`Delay comes to ${code}`, RED], [`Delay goes from ${code}`, BLUE]],
    };
  }
  const byCommunity = byId("colouring").value === "community";
  const node = (row) => byCommunity
    ? (degree(row) && PALETTE[row.community]) || GREY : spreaderColour(view, row.airport);
  const leaders = PALETTE.map((colour) => view.airports.find((row) => node(row) === colour));
  return {
    link: (link) => node(view.byCode.get(link.source)),
    node,
    legend: [
      ...leaders.filter(Boolean)
        .map((row) => [`${byCommunity ? "Around" : "From"} ${row.airport}`, node(row)]),
      ...(view.links.length ? [["Others", GREY]] : []),
    ],
  };
}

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

function drawScene({ places, land, box, links, nodes, ends, size, picked, colours }, ranges) {
  const perPixel = (ranges[0][1] - ranges[0][0]) / size[0], zoom = Math.min(1, 0.3 + size[0] / 1100);
  const most = Math.max(12, ...nodes.map(degree));
  const radius = new Map(nodes.map((row) =>
    [row.airport, zoom * (2.2 + 12 * Math.sqrt(degree(row) / most))]));

  const arrows = [GREY, ...PALETTE.toReversed()].flatMap((color) => {
    const paths = links.filter((link) => colours.link(link) === color).map(({ source, target }) =>
      arc(places.get(source), places.get(target), (radius.get(target) + 1) * perPixel));
    const heading = ([[x0, y0], [x1, y1]]) => Math.atan2(x1 - x0, y1 - y0) / RADIANS;
    return paths.length ? [
      { ...lines(paths), name: "links", opacity: 0.7, line: { color, width: 1.3 * zoom } },
      {
        name: "arrowheads", mode: "markers", hoverinfo: "skip",
        x: paths.map((path) => path.at(-1)[0]), y: paths.map((path) => path.at(-1)[1]),
        marker: {
          symbol: "arrow", size: 9 * zoom, color, angle: paths.map((path) => heading(path.slice(-2))),
        },
      },
    ] : [];
  });
  const points = nodes.map((row) => {
    const [x, y] = places.get(row.airport), bold = PALETTE.includes(colours.node(row));
    return { x, y, row, text: row.airport, radius: radius.get(row.airport), bold: picked ? row === picked : bold && degree(row) > most / 8 };
  });
  const dots = {
    name: "airports", mode: "markers", x: points.map((p) => p.x), y: points.map((p) => p.y),
    customdata: nodes.map((row) => row.airport), hoverinfo: "text",
    hovertext: nodes.map((row) => `<b>${plain(row.airport)}</b> ${plain(shortName(row))}<br>` +
      `passes delay to ${number(row.out_degree)}, takes it from ${number(row.in_degree)}`),
    marker: {
      size: points.map((p) => 2 * p.radius), opacity: 1, line: { color: "white", width: 0.8 },
      color: nodes.map((row) => (ends.has(row.airport) ? colours.node(row) : "#c3cbd3")),
    },
  };
  const named = points.filter((p) => ends.has(p.text)).sort((a, b) => b.bold - a.bold);
  const pixel = (p) => [(p.x - ranges[0][0]) / perPixel, (p.y - ranges[1][0]) / perPixel];
  const annotations = labels(named, pixel, size, (picked ? 3 : 1) * size[0] * size[1] / PIXELS_PER_LABEL);
  const area = (name, paths, fillcolor) =>
    ({ ...lines(paths), name, fill: "toself", fillcolor, line: { color: "#c5ced6", width: 0.8 } });
  const ground = [area("land", land, "#fbfbf9")];
  if (box) {
    const [[x0, y0], [x1, y1]] = box;
    ground.push(area("box", [[[x0, y0], [x1, y0], [x1, y1], [x0, y1], [x0, y0]]], "white"));
    annotations.push(
      { x: (x0 + x1) / 2, y: y1, yanchor: "bottom", text: "Position unknown", showarrow: false });
  }
  const touch = matchMedia("(pointer: coarse)").matches; // There, a drag must scroll the page.
  return draw("map", [...ground, ...arrows, dots], {
    xaxis: { visible: false, range: ranges[0] },
    yaxis: { visible: false, range: ranges[1], scaleanchor: "x" },
    width: size[0], height: size[1], margin: { l: 0, r: 0, t: 0, b: 0 },
    plot_bgcolor: land.length ? "#e6eef5" : "#f8fafb", dragmode: touch ? false : "pan", annotations,
  }, {
    displayModeBar: true, displaylogo: false, doubleClick: false, responsive: false,
    modeBarButtons: [["zoomIn2d", "zoomOut2d", "toImage"]],
  });
}
