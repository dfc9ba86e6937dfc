// The days as a calendar, shaded by lateness, with their cancellations.

import { INK, box, canvas, centred, label } from "axes";
import { element, shape } from "dom";
import { showFigure } from "figure";
import { choose } from "state";
import { whyNull, whyUnserved } from "why";
import { count, dayName, number, percent, periodName } from "words";

const DAY_MILLISECONDS = 86_400_000,
  ROW = 40,
  TOP = 18;
const WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
// The least minutes per flight for each shade. They are fixed, so that calendars can be compared.
const SHADES = [
  [0, "#eef5fa"],
  [10, "#c5def0"],
  [20, "#8cc3e6"],
  [40, "#0072b2"],
];
const MANY_CANCELLED = 0.05; // of the day's flights; ordinary days stay well below it
const ALARM = "#a3195b";

export const daysOf = (view) =>
  view.airport ? view.airportDays({ airport: view.airport }) : view.days;

// Why an airport's or the network's days cannot be shown, if so.
export function whyNoDays(view) {
  return (
    whyUnserved(view) ||
    whyNull(view, view.days, "date") ||
    (!daysOf(view).length && "No flight was due to arrive on these days.")
  );
}

export const dayFacts = (day) =>
  `${count(day.flights, "flight")}, ${number(day.cancelled)} cancelled` +
  (day.arrived ? `; ${number(day.minutes_per_flight)} minutes late a flight` : "");

// A longer period is shown a month at a time: that of the chosen day, or else of the worst.
export function showCalendar(view) {
  const days = daysOf(view),
    shown = view.day ?? days[0]?.date,
    monthOf = (day) => day.date.slice(0, 7);
  const months = [...new Set(days.map(monthOf))].sort(),
    month = months.includes(shown?.slice(0, 7)) ? shown.slice(0, 7) : months[0];
  const turn = (by, text) => {
    const day = days.find((row) => monthOf(row) === months[months.indexOf(month) + by]);
    const attributes = {
      class: "action",
      disabled: day ? null : "",
      onclick: () => choose({ day: day.date }),
    };
    return element("button", attributes, text);
  };
  showFigure(view, "calendar", {
    title: `${months.length > 1 ? periodName(month, "short") : "Day by day"}${view.airport ? ` at ${view.airport}` : ""}`,
    tool: months.length > 1 && [turn(-1, "‹ Earlier"), turn(1, "Later ›")],
    note: "Shade: minutes late a flight. ×: flights cancelled.",
    legend: [
      ...SHADES.map(([least, colour], i) => [
        SHADES[i + 1] ? `${least}–${SHADES[i + 1][0]}` : `${least}+`,
        colour,
      ]),
      [`Over ${percent(MANY_CANCELLED)} cancelled`, ALARM],
    ],
    empty: whyNoDays(view),
    draw: (width) =>
      calendar(
        width,
        days.filter((day) => monthOf(day) === month),
        shown,
      ),
  });
}

function calendar(width, days, shown) {
  // Days since the Monday before 1970.
  const serial = (day) => Date.parse(day.date) / DAY_MILLISECONDS + 3,
    week = (day) => Math.floor(serial(day) / 7);
  const ordered = days.toSorted((a, b) => serial(a) - serial(b)),
    first = week(ordered[0]),
    step = width / 7;
  const chart = canvas(
    width,
    TOP + ROW * (week(ordered.at(-1)) - first + 1),
    WEEKDAYS.map((name, i) => centred((i + 0.5) * step, 7, name)),
    ordered.map((day) =>
      cell(
        day,
        (serial(day) % 7) * step,
        TOP + ROW * (week(day) - first),
        step,
        day.date === shown,
      ),
    ),
  );
  chart.classList.add("picks");
  return chart;
}

function cell(day, x, y, width, isShown) {
  const shade = SHADES.findLast(([least]) => day.minutes_per_flight >= least),
    dark = shade === SHADES.at(-1);
  const many = day.cancelled > MANY_CANCELLED * day.flights,
    tip = `${dayName(day.date)}\n${dayFacts(day)}`;
  const pick = () => choose({ day: day.date });
  const onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    pick();
  };
  const attributes = {
    role: "button",
    tabindex: 0,
    "aria-label": tip,
    "data-tip": tip,
    "data-name": day.date,
    onclick: pick,
    onkeydown,
  };
  return shape(
    "g",
    attributes,
    box(x + 1.5, y + 1.5, x + width - 1.5, y + ROW - 1.5, shade[1], {
      rx: 4,
      stroke: isShown ? INK : null,
      "stroke-width": 2,
    }),
    label(x + 6, y + 11, String(Number(day.date.slice(-2))), {
      fill: dark ? "white" : INK,
      "font-weight": 600,
    }),
    many && box(x + 4, y + ROW - 18, x + width - 4, y + ROW - 4, ALARM, { rx: 3 }),
    day.cancelled &&
      label(
        x + width - 6,
        y + ROW - 11,
        `×${day.cancelled < 1000 ? day.cancelled : `${number(day.cancelled / 1000, 1)}K`}`,
        { "text-anchor": "end", "font-size": 10.5, fill: many || dark ? "white" : INK },
      ),
  );
}
