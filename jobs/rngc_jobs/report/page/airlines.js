// The paper's Figures 4 to 6: the airlines side by side.

import { AMBER, BLUE, SKY } from "axes";
import { barChart } from "charts";
import { byId, fill, isNarrow } from "dom";
import { showFigure } from "figure";
import { brief, number } from "words";

const AIRLINES_SHOWN = 20;

// Each chart's column and title, and what it is to be held against. A `shape` needs links.
const CHARTS = [
  { key: "flights", title: "Flights" },
  { key: "delay_minutes", title: "Minutes late" },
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
    title: "Assortativity: below 0 is hub and spoke",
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
      ? "This month was run without the airlines' own networks."
      : "Each airline's network comes from its own flights alone. The largest come first" +
          (shown.length < all.length ? `; ${shown.length} of ${all.length} are shown.` : "."),
  );
  if (!shown.length) return;
  for (const { key, title, shape, beside: [besideKey, besideName] = [] } of CHARTS) {
    const rows = shown.filter((row) => !shape || (row.links && row[key] !== null)),
      digits = shape ? 3 : 0;
    const bar = (row) => ({
      name: row.stratum,
      value: row[key],
      beside: row[besideKey],
      text: shape ? number(row[key], 2) : brief(row[key]),
      colour: ["all", row.stratum].includes(view.stratum) ? BLUE : SKY,
      tip:
        `${row.stratum}: ${number(row[key], digits)}` +
        (besideKey ? `\n${besideName}: ${number(row[besideKey], digits)}` : ""),
    });
    showFigure(view, `airline-${key}`, {
      title,
      legend: besideKey
        ? [
            ["Found", BLUE],
            [besideName, AMBER],
          ]
        : [],
      empty: !rows.length && "No airline has enough links for this to be measured.",
      draw: (width) => barChart(width, rows.map(bar)),
    });
  }
}
