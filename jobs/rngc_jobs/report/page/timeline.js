// The worst day of a flight that starts chains: its aircraft's legs, one below the other.

import { BLUE, GRID, INK, ORANGE, box, canvas, centred, label, line, scale } from "axes";
import { action, byId, element, fill, hint, isNarrow, shape } from "dom";
import { showFigure } from "figure";
import { isKnown } from "rows";
import { choose } from "state";
import { clockTime, count, dayName, flightName, number, routeName } from "words";

const TOP = 20;
const PLANNED = "#b9c3cc";

// As the address spells it, such as WN-1234-MDW-BWI.
export const flightKey = (row) =>
  [row.airline, row.flight_number, row.source, row.target].filter(Boolean).join("-");

export const flightButton = (row) =>
  element(
    "button",
    {
      class: "code",
      "data-name": flightKey(row),
      onclick: () => choose({ flight: flightKey(row) }),
    },
    flightName(row),
  );

const close = () => choose({ flight: "" });

export function wireTimeline() {
  const dialog = byId("timeline");
  dialog.oncancel = close;
  dialog.onclick = (event) => event.target === dialog && close(); // on the backdrop
}

export function showTimeline(view) {
  const dialog = byId("timeline"),
    flight = view.flights.find((row) => flightKey(row) === view.flight);
  if (!flight) {
    dialog.close();
    return fill("timeline-day");
  }
  if (!dialog.open) dialog.showModal();
  const legs = view.legsOf(flight),
    own = legs.find((leg) => leg.ranked);
  showFigure(view, "timeline-day", {
    title: `${flightName(flight)}, ${routeName(flight)}, on ${dayName(flight.worst_date)}`,
    note:
      `It started a chain on ${number(flight.chains)} of ${count(flight.flights, "flight")}. ` +
      `On this, its worst day, later legs lost ${count(Math.round(own.knock_on_minutes), "minute")}.` +
      (flight.worst_tail ? ` The aircraft was ${flight.worst_tail}.` : ""),
    legend: [
      ["As scheduled", PLANNED],
      ["Late with the aircraft", ORANGE],
      ["New delay on this leg", BLUE],
      ["As flown", INK],
    ],
    tool: action("Close", close),
    draw: (width) => timeline(width, legs),
    after:
      legs.some((leg) => leg.guessed) &&
      hint("A ? marks a leg whose aircraft is guessed from the timetable."),
  });
  byId("timeline-day-title").focus();
}

// Each leg with its scheduled `start` and `end`, in minutes by the clock of the first airport.
function scheduled(legs) {
  let end = legs[0].leaves;
  return legs.map((leg) => {
    const start = end + leg.on_ground;
    end = start + leg.under_way;
    return { ...leg, start, end };
  });
}

function outcome({ status, arrival_delay: delay, carried_minutes: carried }) {
  if (!isKnown(delay)) return status === "unknown" ? "end unknown" : status;
  if (delay < 0.5) return "not late";
  return `${number(delay)} min late${carried >= 0.5 ? `, ${number(carried)} carried` : ""}`;
}

// The words stand above each leg's bars, so that a phone has its whole width for those.
function timeline(width, planned) {
  const legs = scheduled(planned),
    row = 44,
    height = TOP + row * legs.length;
  const first = Math.min(...legs.map((leg) => leg.start + Math.min(0, leg.departure_delay))),
    last = Math.max(...legs.map((leg) => leg.end + Math.max(0, leg.arrival_delay)));
  const x = scale([first - 15, last + 15], [0, width]),
    every = 60 * Math.ceil((last - first) / 60 / (isNarrow() ? 5 : 10));
  const hours = [];
  for (let at = every * Math.ceil(first / every); at < last; at += every) hours.push(at);
  return canvas(
    width,
    height,
    label(0, 7, `${legs[0].source} time`),
    hours.map((at) => [
      line(x(at), TOP - 4, x(at), height, GRID),
      x(at) > 76 && x(at) < width - 18 && centred(x(at), 7, clockTime(at)),
    ]),
    legs.map((leg, i) => legMarks(leg, x, TOP + row * i, width)),
  );
}

function legMarks(leg, x, y, width) {
  const { start, end, departure_delay: left, arrival_delay: delay } = leg,
    carried = end + leg.carried_minutes;
  const bar = (from, to, colour) => to > from && box(x(from), y + 19, x(to), y + 29, colour);
  const words = { fill: INK, "font-weight": leg.ranked ? 700 : 400 };
  const name = `${clockTime(leg.leaves)} ${routeName(leg)}${leg.guessed ? " ?" : ""}`;
  return shape(
    "g",
    { class: "leg" },
    label(0, y + 9, isNarrow() ? name : `${name} · ${flightName(leg)}`, words),
    label(width, y + 9, outcome(leg), { ...words, "text-anchor": "end" }),
    bar(start, end, PLANNED),
    isKnown(delay) && box(x(start + (left ?? delay)), y + 31, x(end + delay), y + 34, INK),
    delay > 0 && [bar(end, carried, ORANGE), bar(carried, end + delay, BLUE)],
  );
}
