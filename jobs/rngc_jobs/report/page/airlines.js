// The airlines side by side: how punctual each is, and the paper's Figures 4 to 6.

import { AMBER, BLUE, SKY } from "axes";
import { barChart } from "charts";
import { byId, fill, isNarrow } from "dom";
import { showFigure } from "figure";
import { isKnown, sorted } from "rows";
import { MONTHLY, whyNull } from "why";
import { number, stratumName } from "words";

const AIRLINES_SHOWN = 20;
const NO_LINKS = "No airline has enough links for this to be measured.";

// Each chart's column and title, and what it is to be held against. A chart with `best` has that
// end on top, and the others are of a month's network. A `shape` needs links.
const CHARTS = [
  {
    key: "on_time_share",
    title: "Flights on time",
    best: "highest",
    text: (share) => `${number(100 * share, 1)}%`,
    allZero: "No flight arrived on time.",
  },
  {
    key: "minutes_per_flight",
    title: "Minutes late a flight",
    best: "lowest",
    text: (minutes) => number(minutes, 1),
    allZero: "No flight arrived late.",
  },
  { key: "nodes", title: "Airports in its network" },
  { key: "links", title: "Links", beside: ["control_links", "By chance"] },
  {
    key: "efficiency",
    title: "Efficiency: how short the paths are",
    shape: true,
    beside: ["efficiency_random", "Random network"],
  },
  {
    key: "assortativity",
    title: "Assortativity: hubs if below 0",
    shape: true,
    beside: ["assortativity_random", "Random network"],
  },
];

export function showAirlines(view) {
  const all = view.airlines,
    most = isNarrow() ? AIRLINES_SHOWN / 2 : AIRLINES_SHOWN;
  const shown = all.filter((row, i) => i < most || row.stratum === view.stratum);
  byId("airline-charts").hidden = !shown.length;
  fill(
    "airlines-note",
    !shown.length
      ? "These flights were run without each airline's own figures."
      : [
          "Each airline's network comes from its own flights alone.",
          shown.length < all.length && ` The ${most} largest of ${all.length} are shown.`,
        ],
  );
  for (const chart of CHARTS) showChart(view, shown, chart);
}

function showChart(view, airlines, { key, title, best, shape, allZero = NO_LINKS, ...chart }) {
  const { text = (value) => number(value, shape ? 3 : 0), beside: [besideKey, besideName] = [] } =
    chart;
  const known = airlines.filter((row) => isKnown(row[key]) && (!shape || row.links));
  const rows = best ? sorted(known, key, best === "highest") : known;
  const bar = (row) => ({
    name: row.name,
    value: row[key],
    beside: row[besideKey],
    text: text(row[key]),
    colour: ["all", row.stratum].includes(view.stratum) ? BLUE : SKY,
    tip:
      `${stratumName(row)}: ${text(row[key])}\n` +
      (besideKey ? `${besideName}: ${text(row[besideKey])}` : `Flights: ${number(row.flights)}`),
  });
  showFigure(view, `airline-${key}`, {
    title,
    legend: besideKey
      ? [
          ["Found", BLUE],
          [besideName, AMBER],
        ]
      : [],
    empty: best ? whyNull(view, airlines, key) : !view.isMonth && MONTHLY,
    allZero,
    draw: (width) => barChart(width, rows.map(bar)),
  });
}
