// The first screen: how punctual, who causes and spreads the delay, who suffers it, and what to do.

import { BLUE, GREEN, ORANGE, PINK } from "axes";
import { fill, small, strong } from "dom";
import { showRanking } from "ranking";
import { isKnown, ranked } from "rows";
import { showShares } from "shares";
import { namedAirport } from "table";
import { flightButton } from "timeline";
import { whyNoBuffers, whyNoFlights, whyNull } from "why";
import { capital, count, hourName, number, percent, roughly, routeName, scopeName } from "words";

export function showSummary(view) {
  const { metrics, rules } = view;
  fill("scope", scopeName(view));
  fill("headline", headline(metrics));
  fill(
    "lead",
    `${count(metrics.flights, "flight")}, ${number(metrics.cancelled)} cancelled. `,
    metrics.delay_minutes && [
      `Arrivals were ${roughly(metrics.delay_minutes)} minutes late in all`,
      metrics.arrived && `, or ${number(metrics.minutes_per_flight, 1)} a flight`,
      ". ",
    ],
    metrics.on_time && `On time is less than ${rules.onTimeMinutes} minutes late.`,
  );
  showShares(view, "shares", "Where the late minutes came from", metrics);
  for (const [id, ranking] of Object.entries({ spreads, suffers, chains, buffer }))
    showRanking(id, ranking(view));
}

function headline({ arrived, delay_minutes: late, on_time_share: onTime, carried_share: carried }) {
  if (arrived === 0) return "No flight is known to have arrived.";
  if (late === 0) return "No flight arrived late.";
  const said = [
    isKnown(onTime) && `${capital(percent(onTime))} of flights arrived on time.`,
    carried && `Late aircraft passed on ${percent(carried)} of all delay.`,
  ];
  return said.filter(Boolean).join("\n") || "How late the flights were";
}

const spreads = (view) => ({
  title: "Who spreads the most delay",
  note: "Minutes that the airport caused, and what they then cost later flights.",
  key: "knock_on_minutes",
  colour: ORANGE,
  all: { table: "airports" },
  rows: ranked(view.airports, "knock_on_minutes"),
  empty:
    whyNull(view, view.airports, "knock_on_minutes") ||
    "No aircraft is known to have brought delay to its next flight.",
  item: (row) => [
    namedAirport(view, row.airport),
    [
      isKnown(row.born_minutes) && small(`${roughly(row.born_minutes)}\u2002`),
      strong(roughly(row.knock_on_minutes)),
    ],
  ],
});

const suffers = (view) => ({
  title: "Who suffers the most",
  note: "Minutes that the airport's arrivals were late, and their share on time.",
  key: "delay_minutes",
  colour: BLUE,
  all: { table: "airports", sort: "-delay_minutes" },
  rows: ranked(view.airports, "delay_minutes"),
  empty: whyNull(view, view.airports, "delay_minutes") || "No flight arrived late.",
  item: (row) => [
    namedAirport(view, row.airport),
    [
      isKnown(row.on_time_share) && small(`${percent(row.on_time_share)}\u2003`),
      strong(roughly(row.delay_minutes)),
    ],
  ],
});

const chains = (view) => ({
  title: "Flights that start chains",
  note: "Minutes that each cost later legs, its worst day apart. Pick one to see it.",
  key: "steady_minutes",
  colour: PINK,
  all: { table: "flights" },
  rows: ranked(view.flights, "steady_minutes"),
  empty: view.flights.length
    ? "No flight started a chain on more than one day."
    : whyNoFlights(view),
  item: (row) => [
    [flightButton(row), " ", small(routeName(row))],
    strong(roughly(row.steady_minutes)),
  ],
});

const buffer = (view) => ({
  title: "Where buffer will pay",
  note: "Minutes saved next month by each one added, if later legs move too.",
  key: "expected_per_minute",
  colour: GREEN,
  all: { table: "buffers" },
  rows: view.buffers,
  empty: whyNoBuffers(view),
  item: (row) => [
    namedAirport(view, row.airport),
    [small(`${hourName(row.hour)}\u2003`), strong(number(row.expected_per_minute, 1))],
  ],
});
