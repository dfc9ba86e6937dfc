// The network on the map.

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
  const leaders = PALETTE.map((colour) => view.airports.find((row) => node(row) === colour))
    .filter(Boolean);
  return {
    link: (link) => node(view.byCode.get(link.source)),
    node,
    leaders,
    legend: [
      ...leaders.map((row) => [`${byCommunity ? "Around" : "From"} ${row.airport}`, node(row)]),
      ...(view.links.length ? [["Others", GREY]] : []),
    ],
  };
}
