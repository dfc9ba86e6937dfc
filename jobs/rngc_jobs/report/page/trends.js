// One stratum across the published months.

import { AMBER, BLUE, GREY, ORANGE, PINK } from "axes";
import { columnChart, lineChart } from "charts";
import { byId, element, fill } from "dom";
import { showFigure } from "figure";
import { differences } from "runs";
import { count, listed, monthName, number, stratumName } from "words";

export function showTrends(view) {
  const { trend, runs } = view;
  byId("trend-charts").hidden = trend.length < 2;
  fill(
    "trends-note",
    trend.length < 2
      ? `Trends appear once a second month is published` +
          (view.stratum === "all" ? "." : ` with ${view.stratum}.`)
      : `${stratumName(view.stratum)}, over ${count(trend.length, "month")}. ` +
          "The pale bars are 95% intervals: " +
          "another draw of such days would move a month's figure about that far.",
  );
  const partings = trend.map(
    (row, i) => i && differences(runs[trend[i - 1].month], runs[row.month]),
  );
  fill(
    "trends-notices",
    trend.length > 1 &&
      notices(view, partings).map((text) => element("p", { class: "notice" }, text)),
  );
  if (trend.length < 2) return;

  // A series is { name, colour, values, intervals }.
  const show = (id, chart, { unit, series, digits = 0, ...figure }) => {
    const tip = (i) =>
      [monthName(trend[i].month), ...series.map((one) => reading(one, i, digits))].join("\n");
    const slots = trend.map((row, i) => ({
      name: monthName(row.month, "short"),
      parted: partings[i],
      tip: tip(i),
    }));
    const legend = series.length > 1 ? series.map(({ name, colour }) => [name, colour]) : [];
    showFigure(view, id, {
      ...figure,
      legend,
      draw: (width) => chart(width, { slots, unit, series }),
    });
  };
  const values = (name, colour, value) => ({ name, colour, values: trend.map(value) });
  const rate = (name, colour, rows, [value, low, high] = ["late", "low", "high"]) => ({
    name,
    colour,
    values: rows.map((row) => row?.[value]),
    intervals: rows.map((row) => [row?.[low], row?.[high]]),
  });
  const perFlight = { unit: "Minutes late a flight", digits: 1 };
  const airport = view.airport ?? view.airports[0].airport,
    rates = view.rates(airport);

  show("trend-late", lineChart, {
    title: "Lateness, and the part passed on",
    ...perFlight,
    series: [
      rate("All lateness", BLUE, trend),
      rate("Came with the aircraft", ORANGE, trend, ["carried", "carried_low", "carried_high"]),
    ],
  });
  show("trend-airport", lineChart, {
    title: `Lateness of arrivals at ${airport}`,
    ...perFlight,
    empty:
      !rates.some((row) => row.late !== null) && `No flight arrived at ${airport} in these months.`,
    series: [
      rate(
        "Lateness",
        BLUE,
        trend.map(({ month }) => rates.find((row) => row.month === month)),
      ),
    ],
  });
  show("trend-cancelled", columnChart, {
    title: "Cancellations",
    unit: "In 100 flights",
    digits: 1,
    series: [values("Cancelled in 100", PINK, (row) => (100 * row.cancelled) / row.flights)],
  });
  show("trend-links", lineChart, {
    title: "Links, beside chance",
    unit: "Links",
    series: [
      values("Found", BLUE, (row) => row.links),
      values("By chance", GREY, (row) => row.control_links),
    ],
  });
  const change = (key) => (row, i) => (i ? (row[key] ?? 0) : null);
  show("trend-change", columnChart, {
    title: "Links since the month before",
    unit: "Links",
    series: [values("New", BLUE, change("new")), values("Not confirmed", AMBER, change("gone"))],
  });
}

function reading({ name, values, intervals }, i, digits) {
  const [low, high] = intervals?.[i] ?? [];
  const interval = ` (${number(low, digits)} to ${number(high, digits)})`;
  return `${name}: ${number(values[i], digits)}${Number.isFinite(low) ? interval : ""}`;
}

function notices({ trend, runs }, partings) {
  const months = (test) =>
    listed(trend.filter((row) => test(runs[row.month])).map((row) => monthName(row.month)));
  const incomplete = months((run) => !run.complete),
    older = months((run) => !run.hasMinutes);
  const parted = partings
    .map(
      (how, i) =>
        how &&
        `${monthName(trend[i].month)} was computed with ` +
          `${how} than ${monthName(trend[i - 1].month)}.`,
    )
    .filter(Boolean);
  return [
    parted.length &&
      `${parted.join(" ")} A dashed line parts such months, ` +
        "since a change across it may come from that alone.",
    older && [
      `There are no intervals or minutes passed on for ${older}. To add them, run `,
      element("code", {}, "rngc run --force"),
      " on those flights.",
    ],
    incomplete && `Incomplete: ${incomplete}.`,
  ].filter(Boolean);
}
