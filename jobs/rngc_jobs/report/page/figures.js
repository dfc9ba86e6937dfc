// The paper's Figures 3 to 6 and Table 4.

const AIRLINES_SHOWN = 20;

// Figure 3.
async function showDegrees(view, column) {
  const rows = view.nodes.filter((row) => row.flights > 0).sort((a, b) => b[column] - a[column]);
  const flights = rows.map((row) => row.flights), degrees = rows.map((row) => row[column]);
  const logs = flights.length ? flights.map(Math.log10) : [2];
  const ranges = [
    [Math.min(...logs) - 0.15, Math.max(...logs) + 0.15],
    [-0.04, 1.12].map((share) => share * Math.max(3, ...degrees)),
  ];
  const size = [byId(column).clientWidth - 70, byId(column).clientHeight - 60];
  const pixel = ({ x, y }) =>
    [x, y].map((value, i) => size[i] * (value - ranges[i][0]) / (ranges[i][1] - ranges[i][0]));
  const points = rows.map((row, i) =>
    ({ x: logs[i], y: row[column], text: i < 12 && row[column] > 0 && row.airport, radius: 4 }));
  const steps = (ranges[0][1] - ranges[0][0]) * 130 < size[0] ? [1, 3] : [1];
  const ticks = [1, 2, 3, 4, 5].flatMap((power) => steps.map((step) => step * 10 ** power));
  await draw(column, [{
    mode: "markers", x: flights, y: degrees, customdata: rows.map((row) => row.airport),
    marker: { color: BLUE, size: 8, opacity: 0.55 }, hoverinfo: "text",
    hovertext: rows.map((row) =>
      `${plain(row.airport)}: ${count(row.flights, "flight")}, ${count(row[column], "link")}`),
  }], {
    xaxis: axis("Arrivals in the month (flights, log scale)", {
      type: "log", range: ranges[0], tickvals: ticks, ticktext: ticks.map((tick) => number(tick)),
    }),
    yaxis: {
      ...countAxis(`${column === "in_degree" ? "In" : "Out"}-degree (airports)`, degrees),
      range: ranges[1],
    },
    annotations: labels(points, pixel, size, 8),
  });
  onAirportClick(column, visit);
}

// Figures 4 to 6: each column's axis, its decimals, and what it is to be held against.
const AIRLINE_CHARTS = [
  ["flights", "Flights in the month", 0],
  ["delay_minutes", "Minutes late in the month", 0],
  ["nodes", "Nodes (airports)", 0],
  ["links", "Links", 0, "control_links", "Control"],
  ["efficiency", "Global efficiency (0 to 1)", 3, "efficiency_random", "Random network"],
  ["assortativity", "Correlation of degrees (−1 to 1)", 3, "assortativity_random", "Random network"],
];

function showAirlines(view) {
  const all = view.airlines, most = isNarrow() ? AIRLINES_SHOWN / 2 : AIRLINES_SHOWN;
  const rows = all.filter((row, i) => i < most || row.stratum === view.stratum);
  byId("airlines").querySelector(".grid").hidden = !rows.length;
  fill("airlines-note", !rows.length ? "This month was run without the airlines' own networks."
    : "Each airline's network comes from its own flights alone. The largest come first" +
      (rows.length < all.length ? `; ${rows.length} of ${all.length} are shown.` : "."),
    rows.some((row) => !row.links) && " Only those with links have a shape to measure.");
  return AIRLINE_CHARTS.map((chart) => {
    const [column, , digits] = chart;
    const charted = rows.filter((row) => !digits || (row.links && row[column] !== null));
    byId(`airline-${column}`).parentElement.hidden = !charted.length;
    return charted.length && drawAirlines(view, charted, chart);
  });
}

function drawAirlines(view, rows, [column, title, digits, beside, besideName]) {
  const y = rows.map((_, i) => i);
  const series = (key) => ({
    x: rows.map((row) => row[key]), y, hoverinfo: "text",
    hovertext: rows.map((row) => `${plain(row.stratum)}: ${number(row[key], digits)}`),
  });
  const color = rows.map((row) => (["all", row.stratum].includes(view.stratum) ? BLUE : "#a9c9de"));
  const traces = [{ ...series(column), type: "bar", orientation: "h", name: "Found", marker: { color } }];
  if (beside) {
    traces.push({
      ...series(beside), mode: "markers", name: besideName, cliponaxis: false,
      marker: { color: "#e69f00", symbol: "diamond", size: 8, line: { color: INK, width: 0.8 } },
    });
  }
  const height = 70 + 19 * Math.max(rows.length, 4) + (beside ? 26 : 0);
  byId(`airline-${column}`).style.height = `${height}px`;
  return draw(`airline-${column}`, traces, {
    xaxis: digits ? axis(title) : { ...countAxis(title, traces[0].x), tickformat: "~s" },
    yaxis: axis("", {
      tickvals: y, ticktext: rows.map((row) => plain(row.stratum)), ticklabelstandoff: 6,
      range: [rows.length - 0.5, -0.5], showgrid: false, zeroline: false,
    }),
    height, showlegend: Boolean(beside), bargap: 0.3,
  });
}

// Table 4: each metric's name and meaning, and what a value above or below chance says.
const SHAPE = [
  ["average_degree", "Average degree", "Links per airport"],
  ["density", "Link density", "Share of possible links"],
  ["assortativity", "Assortativity", "Whether like links to like",
    "Hubs link to hubs", "Hubs link to small airports"],
  ["clustering", "Clustering", "How often links close triangles",
    "More triangles than chance", "Fewer triangles than chance"],
  ["modularity", "Modularity", "How well it splits into groups",
    "Delay stays within groups", "Less grouped than chance"],
  ["efficiency", "Efficiency", "How short the paths are",
    "Delay gets far in few steps", "Longer paths than chance"],
];

function showShape({ metrics, settings }) {
  const random = (key) => (`${key}_random` in metrics
    ? `${number(metrics[`${key}_random`], 3)} ± ${number(metrics[`${key}_random_std`], 3)}`
    : number(metrics[key], 3));
  const reading = ([key, , , above, below]) => {
    if (!above) return "Equal by design";
    if (metrics[key] === null || metrics[`${key}_random`] === null) return "Undefined";
    const excess = metrics[key] - metrics[`${key}_random`];
    return Math.abs(excess) <= 2 * metrics[`${key}_random_std`] + 1e-9 ? "As by chance"
      : excess > 0 ? above : below;
  };
  fill("shape", tableParts([
    { title: "Metric", words: true, cell: ([, name, meaning]) => [name, small(meaning)] },
    { title: "This network", cell: ([key]) => strong(number(metrics[key], 3)) },
    { title: "Random networks", unit: "mean ± deviation", cell: ([key]) =>
      (metrics[`${key}_random`] === null ? "–" : random(key)) },
    { title: "Reading", words: true, cell: reading },
  ], SHAPE));
  fill("shape-note",
    `Beside ${count(settings.random_networks, "random network")} with as many airports and links.`,
    metrics.lyapunov !== null &&
      ` The largest Lyapunov exponent of the hourly delay is ${number(metrics.lyapunov, 2)} per ` +
      `hour; linear noise with the same spectrum gives ${number(metrics.lyapunov_surrogate, 2)}.`);
}
