// One stratum across the published months.

import { AMBER, BLUE, GREY, ORANGE, PINK } from "axes";
import { columnChart, lineChart } from "charts";
import { byId, fill, notice } from "dom";
import { showFigure } from "figure";
import { has, ratio } from "rows";
import { count, number, periodName } from "words";

// A row for each month of the calendar, so that the gaps between those published keep their width.
function calendarOf(trend) {
  const rows = new Map(trend.map((row) => [row.month, row])),
    months = [];
  for (const day = new Date(trend[0].month); months.at(-1) !== trend.at(-1).month;) {
    months.push(day.toISOString().slice(0, 7));
    day.setUTCMonth(day.getUTCMonth() + 1);
  }
  return months.map((month) => rows.get(month));
}

export function showTrends(view) {
  const months = view.trend.length,
    notices = view.trendNotices[view.stratum];
  byId("trend-charts").hidden = months < 2;
  fill(
    "trends-note",
    months < 2
      ? `Trends appear once a second month is published` +
          (view.stratum === "all" ? "." : ` with ${view.about.name}.`)
      : `${view.about.name}, over ${count(months, "month")}. The pale bars are 95% intervals: ` +
          "another draw of such days would move a month's figure about that far." +
          (view.trend.some((row) => row.parted)
            ? " A dashed line parts months that were not computed alike."
            : ""),
  );
  fill("trends-notices", months > 1 && notices.length && notice(...notices));
  if (months < 2) return;

  const trend = calendarOf(view.trend);
  // A series is { name, colour, values, intervals }.
  const show = (id, chart, { unit, series, digits = 0, ...figure }) => {
    const tip = (i) =>
      [periodName(trend[i].month), ...series.map((one) => reading(one, i, digits))].join("\n");
    const slots = trend.map((row, i) =>
      row
        ? { name: periodName(row.month, "short"), parted: row.parted, tip: tip(i) }
        : { name: "" },
    );
    const legend = series.length > 1 ? series.map(({ name, colour }) => [name, colour]) : [];
    showFigure(view, id, {
      ...figure,
      legend,
      draw: (width) => chart(width, { slots, unit, series }),
    });
  };
  const values = (name, colour, value) => ({
    name,
    colour,
    values: trend.map((row, i) => row && value(row, i)),
  });
  const rate = (name, colour, rows, [value, low, high] = ["late", "low", "high"]) => ({
    name,
    colour,
    values: rows.map((row) => row?.[value]),
    intervals: rows.map((row) => [row?.[low], row?.[high]]),
  });
  const perFlight = {
    unit: "Minutes late a flight",
    digits: 1,
    allZero: "No flight arrived late.",
  };
  const lacking = !has(view.trend, "late") && view.about.why;
  const airport = view.airport ?? view.airports[0].airport,
    rates = view.rates(airport);

  show("trend-late", lineChart, {
    title: "Lateness, and the part passed on",
    ...perFlight,
    empty: lacking,
    series: [
      rate("All lateness", BLUE, trend),
      rate("Came with the aircraft", ORANGE, trend, ["carried", "carried_low", "carried_high"]),
    ],
  });
  show("trend-airport", lineChart, {
    title: `Lateness of arrivals at ${airport}`,
    ...perFlight,
    empty: lacking || (!has(rates, "late") && `No flight arrived at ${airport} in these months.`),
    series: [
      rate(
        "Lateness",
        BLUE,
        trend.map((point) => rates.find((row) => row.month === point?.month)),
      ),
    ],
  });
  show("trend-cancelled", columnChart, {
    title: "Cancellations",
    unit: "In 100 flights",
    digits: 1,
    allZero: "No flight was cancelled.",
    series: [values("Cancelled in 100", PINK, (row) => ratio(100 * row.cancelled, row.flights))],
  });
  show("trend-links", lineChart, {
    title: "Links, beside chance",
    unit: "Links",
    allZero: "No link was found in any month.",
    series: [
      values("Found", BLUE, (row) => row.links),
      values("By chance", GREY, (row) => row.control_links),
    ],
  });
  const change = (key) => (row, i) => (i ? (row[key] ?? 0) : null);
  show("trend-change", columnChart, {
    title: "Links since the last published month",
    unit: "Links",
    allZero: "No link came or went.",
    series: [values("New", BLUE, change("new")), values("Not confirmed", AMBER, change("gone"))],
  });
}

function reading({ name, values, intervals }, i, digits) {
  const [low, high] = intervals?.[i] ?? [];
  const interval = ` (${number(low, digits)} to ${number(high, digits)})`;
  return `${name}: ${number(values[i], digits)}${Number.isFinite(low) ? interval : ""}`;
}
