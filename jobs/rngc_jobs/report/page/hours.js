// Delay by the local clock: the usual day, and one day.

import { BLUE } from "axes";
import { dayFacts, daysOf, whyNoDays } from "calendar";
import { columnChart } from "charts";
import { fill, hint } from "dom";
import { emptyNote, showFigure, titleBar } from "figure";
import { ranked, sum } from "rows";
import { csvButton } from "save";
import { dateOf } from "scope";
import { airportColumn, numeric, tableOf, worded } from "table";
import { whyNull, whyUnserved } from "why";
import { count, dayName, hourName, hourSpan, number } from "words";

const HOURS = Array.from({ length: 24 }, (_, hour) => hour);
const LISTED = 7;
const FEWEST_SHARE = 0.001; // of the arrivals; a few stragglers at night would dwarf the other hours

const clockName = ({ picked }) => (picked && !picked.time_zone ? "UTC" : "local");
// The tables hold hours of UTC, which in India start at half past. The whole network goes by the
// clock of its first airport.
const clockMinute = ({ picked, airports }) => (picked ?? airports[0]).clock_minute;

function whyNoHours(view, rows) {
  if (whyUnserved(view)) return whyUnserved(view);
  if (!rows.length) return "Too few flights arrived here to give figures by the hour.";
  return whyNull(view, rows, "delay_minutes");
}

function hourChart(view, width, values, more = () => "") {
  const minute = clockMinute(view);
  const tip = (hour) =>
    Number.isFinite(values[hour]) &&
    `${hourSpan(hour, minute)}\n${number(values[hour])} minutes a flight${more(hour)}`;
  const slots = HOURS.map((hour) => ({
    name: hour % 6 ? "" : hourName(hour, minute),
    tip: tip(hour),
  }));
  return columnChart(width, {
    slots,
    unit: "Minutes late a flight",
    height: 230,
    series: [{ colour: BLUE, values }],
  });
}

export function showClock(view) {
  const rows = view.rows("clock", view.airport && { airport: view.airport }),
    fewest = FEWEST_SHARE * sum(rows, "flights");
  const total = (hour, key) =>
    sum(
      rows.filter((row) => row.hour === hour),
      key,
    );
  const values = HOURS.map((hour) =>
    total(hour, "flights") > fewest ? total(hour, "delay_minutes") / total(hour, "flights") : null,
  );
  const best = view.buffers.find((row) => row.airport === view.airport);
  showFigure(view, "clock", {
    title: `The usual day${view.airport ? ` at ${view.airport}` : ""}`,
    note: `By ${clockName(view)} hour of scheduled arrival.`,
    empty: whyNoHours(view, rows),
    allZero: "No hour of the day had a late arrival.",
    draw: (width) =>
      hourChart(
        view,
        width,
        values,
        (hour) => `, over ${count(total(hour, "flights"), "arrival")}`,
      ),
    after:
      best &&
      hint(
        `Buffer will pay most before departures at ${hourSpan(best.hour)}: ` +
          `each minute should save ${number(best.expected_per_minute, 1)}.`,
      ),
  });
}

// The chosen day, or else the worst.
export function showDay(view) {
  const days = daysOf(view),
    day = view.day ? days.find((row) => row.date === view.day) : days[0];
  const empty =
    whyNoDays(view) || (!day && `No flight was due at ${view.airport} on ${dayName(view.day)}.`);
  if (empty) return fill("day", titleBar("day", "One day"), emptyNote(empty));
  const title = `${day === days[0] && day.lost_minutes ? "Worst day: " : ""}${dayName(day.date)}`,
    note = `${dayFacts(day)}.`;
  if (!view.picked) {
    const hit = ranked(view.airportDays({ date: day.date }), "lost_minutes");
    return showLosses(
      view,
      day.date,
      title,
      note,
      airportColumn(view, "airport", "Hit hardest"),
      hit,
    );
  }
  if (view.stratum === "all") return showHours(view, day, `${title} at ${view.airport}`, note);
  const date = worded("date", "Its worst days", (row) => dayName(row.date, "short"));
  return showLosses(
    view,
    `${view.airport}-days`,
    `${title} at ${view.airport}`,
    note,
    date,
    ranked(days, "lost_minutes"),
  );
}

function showHours(view, day, title, note) {
  const rows = view.hoursAt(view.airport).filter((row) => dateOf(row.hour) === day.date);
  const values = HOURS.map((hour) => rows.find((row) => row.hour % 24 === hour)?.mean_minutes);
  showFigure(view, "day", {
    title,
    note,
    empty: !rows.length && `${note} There are no figures by the hour.`,
    allZero: `${note} No arrival was late.`,
    draw: (width) => hourChart(view, width, values),
  });
}

function showLosses(view, name, title, note, first, rows) {
  const selection = `${view.airport ?? name}; with minutes lost`;
  const columns = [
    first,
    numeric("delay_minutes", "Minutes late"),
    numeric("cancelled", "Cancelled"),
  ];
  fill(
    "day",
    titleBar("day", title, rows.length && csvButton(view, name, columns, rows, selection)),
    hint(note),
    rows.length
      ? tableOf(columns, rows.slice(0, LISTED))
      : emptyNote("No flight was late or cancelled."),
  );
}
