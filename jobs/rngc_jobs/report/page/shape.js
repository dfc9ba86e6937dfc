// The paper's Table 4: the network's shape, beside random networks.

import { fill, hint, small } from "dom";
import { emptyNote, titleBar } from "figure";
import { csvButton } from "save";
import { numeric, tableOf, worded } from "table";
import { MONTHLY, whyNoLinks } from "why";
import { count, number } from "words";

// Each metric's name and meaning, and what a value above or below chance says.
const METRICS = [
  ["average_degree", "Average degree", "Links per airport"],
  ["density", "Link density", "Share of possible links"],
  [
    "assortativity",
    "Assortativity",
    "Whether like links to like",
    "Hubs link to hubs",
    "Hubs link to small airports",
  ],
  [
    "clustering",
    "Clustering",
    "How often links close triangles",
    "More triangles than chance",
    "Fewer triangles than chance",
  ],
  [
    "modularity",
    "Modularity",
    "How well it splits into groups",
    "Delay stays within groups",
    "Less grouped than chance",
  ],
  [
    "efficiency",
    "Efficiency",
    "How short the paths are",
    "Delay gets far in few steps",
    "Longer paths than chance",
  ],
];

const TITLE = "The network's shape, beside chance";
const COLUMNS = [
  worded("metric", "Metric", (row) => [row.metric, " ", small(row.meaning)]),
  numeric("value", "This network", null, 3),
  numeric("random_mean", "Random", "mean", 3),
  numeric("random_deviation", "Random", "deviation", 3),
  worded("reading", "Reading"),
];

function rowOf(metrics, [key, metric, meaning, above, below]) {
  const value = metrics[key];
  if (!above)
    return {
      metric,
      meaning,
      value,
      random_mean: value,
      random_deviation: 0,
      reading: "Equal by design",
    };
  const mean = metrics[`${key}_random`],
    deviation = metrics[`${key}_random_std`];
  const reading =
    value === null || mean === null
      ? "Too few links to tell"
      : Math.abs(value - mean) <= 2 * deviation + 1e-9
        ? "As by chance"
        : value > mean
          ? above
          : below;
  return { metric, meaning, value, random_mean: mean, random_deviation: deviation, reading };
}

export function showShape(view) {
  if (!view.isMonth) return fill("shape", titleBar("shape", TITLE), emptyNote(MONTHLY));
  const { metrics } = view,
    rows = METRICS.map((metric) => rowOf(metrics, metric));
  fill(
    "shape",
    titleBar("shape", TITLE, metrics.links && csvButton(view, "shape", COLUMNS, rows)),
    metrics.links
      ? [
          hint(
            `Beside ${count(view.randomNetworks, "random network")} ` +
              "with as many airports and links.",
          ),
          tableOf(COLUMNS, rows),
        ]
      : emptyNote(`Without links there is no shape to measure. ${whyNoLinks(view)}`),
    metrics.lyapunov !== null &&
      hint(
        `Do two similar hours of delay soon drift apart, as in chaos? They do at a rate of ` +
          `${number(metrics.lyapunov, 2)} an hour (the largest Lyapunov exponent), and in noise with ` +
          `the same rhythms at ${number(metrics.lyapunov_surrogate, 2)}. Only a clear difference ` +
          "would be a sign of chaos.",
      ),
  );
}
