// The paper's Figure 3: each airport's links against its size.

import { BLUE, GRID, canvas, centred, line, scale, valueAxis } from "axes";
import { dotMarks, labelMarks } from "dots";
import { showFigure } from "figure";
import { picking } from "pointer";
import { sorted } from "rows";
import { visit } from "state";
import { whyNoLinks } from "why";
import { brief, count } from "words";

const HEIGHT = 270,
  LABELLED = 8;

export function showDegrees(view) {
  for (const [key, title] of [
    ["out_degree", "Airports it passes delay to"],
    ["in_degree", "Airports it takes delay from"],
  ]) {
    const rows = sorted(
      view.airports.filter((row) => row[key] !== null && row.flights > 0),
      key,
    );
    showFigure(view, key, {
      title,
      empty: !rows[0]?.[key] && `There are no links to count. ${whyNoLinks(view)}`,
      draw: (width) => scatter(width, rows, key),
    });
  }
}

function scatter(width, rows, key) {
  const bottom = HEIGHT - 40,
    { y, left, marks } = valueAxis(
      rows.map((row) => row[key]),
      "Links",
      width,
      bottom,
    );
  const logs = rows.map((row) => Math.log10(row.flights)),
    range = [Math.min(...logs) - 0.15, Math.max(...logs) + 0.15];
  const x = scale(range, [left, width]),
    steps = range[1] - range[0] < 1.2 ? [1, 2, 3, 5] : [1, 3];
  const ticks = [0, 1, 2, 3, 4, 5]
    .flatMap((power) => steps.map((step) => step * 10 ** power))
    .map((tick) => [x(Math.log10(tick)), brief(tick)])
    .filter(([at]) => at > left && at < width - 12);
  const dots = rows.map((row, i) => ({
    airport: row.airport,
    x: x(logs[i]),
    y: y(row[key]),
    radius: 4.5,
    colour: BLUE,
    opacity: 0.65,
    tip: `${row.airport}\n${count(row.flights, "arrival")}, ${count(row[key], "link")}`,
  }));
  const chart = canvas(
    width,
    HEIGHT,
    ticks.map(([at, text]) => [line(at, 28, at, bottom, GRID), centred(at, bottom + 14, text)]),
    marks,
    centred((left + width) / 2, HEIGHT - 8, "Arrivals (log scale)"),
    dotMarks(dots),
    labelMarks(
      dots.filter((_, i) => rows[i][key]),
      dots,
      [width, bottom],
      LABELLED,
    ),
  );
  chart.classList.add("picks");
  chart.onclick = picking(visit);
  return chart;
}
