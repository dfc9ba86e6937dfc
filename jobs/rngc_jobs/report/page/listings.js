// What the full tables hold. Minutes come first, so that a narrow screen shows them.

import { daysOf, whyNoDays } from "calendar";
import { has } from "rows";
import { airportColumn, knownColumns, numeric, share, worded } from "table";
import { flightButton } from "timeline";
import { MONTHLY, whyNoBuffers, whyNoFlights, whyNoLinks } from "why";
import { chance, count, dayName, flightName, hourSpan, periodName, stratumName } from "words";

const PER_FLIGHT = numeric("minutes_per_flight", "Late a flight", "minutes", 1);

function routeColumns(view) {
  const before = view.about.previous && `in ${periodName(view.about.previous, "short")}`;
  return [
    airportColumn(view, "source", "From"),
    airportColumn(view, "target", "To"),
    numeric("carried_minutes", "Carried", "minutes"),
    numeric("carried_minutes_before", "Before", before),
    PER_FLIGHT,
    numeric("minutes_per_flight_before", "Before", before, 1),
    numeric("delay_minutes", "Late", "minutes"),
    numeric("flights", "Flights"),
    numeric("cancelled", "Cancelled"),
    worded("link", "Link"),
    numeric("lag", "Lag", "hours"),
    numeric("effect", "Effect", "min/min", 4),
    numeric("weight", "Weight", "nats", 4),
    { key: "p_value", title: "p-value", cell: (route) => chance(route.p_value), saved: String },
    {
      key: "months_found",
      title: "Found in",
      unit: "months",
      cell: (route) =>
        route.months_found ? `${route.months_found} of ${route.months_published}` : "–",
    },
  ];
}

const airportColumns = (view) => [
  airportColumn(view, "airport", "Airport"),
  numeric("knock_on_minutes", "Knock-on", "minutes"),
  numeric("born_minutes", "Born", "minutes"),
  numeric("delay_minutes", "Late", "minutes"),
  numeric("carried_minutes", "Carried in", "minutes"),
  PER_FLIGHT,
  share("on_time_share", "On time"),
  numeric("reach_minutes", "Reach", "minutes"),
  numeric("flights", "Arrivals"),
  numeric("cancelled", "Cancelled"),
  numeric("in_degree", "Links in"),
  numeric("out_degree", "Links out"),
];

const airlineColumns = () => [
  worded("airline", "Airline", stratumName),
  share("on_time_share", "On time"),
  PER_FLIGHT,
  share("carried_share", "Carried"),
  numeric("flights", "Flights"),
  numeric("cancelled", "Cancelled"),
  numeric("delay_minutes", "Late", "minutes"),
];

const flightColumns = (view) => [
  worded("flight", "Flight", flightButton),
  numeric("steady_minutes", "Steady", "minutes"),
  airportColumn(view, "source", "From"),
  airportColumn(view, "target", "To"),
  numeric("knock_on_minutes", "Knock-on", "minutes"),
  numeric("chains", "Chains"),
  numeric("flights", "Flights"),
  numeric("legs", "Later legs", "a chain", 1),
  worded("worst_date", "Worst day", (row) => dayName(row.worst_date, "short")),
  worded("worst_tail", "Its tail"),
];

const bufferColumns = (view) => [
  airportColumn(view, "airport", "Airport"),
  worded("hour", "Local hour", (row) => hourSpan(row.hour)),
  numeric("expected_per_minute", "Expected", "min/min", 2),
  numeric("low", "From", "95% interval", 1),
  numeric("high", "To", "95% interval", 1),
  numeric("saved_minutes", "Would have saved", "minutes"),
  numeric("turns", "Turns"),
];

const dayColumns = () => [
  worded("date", "Day", (day) => dayName(day.date, "short")),
  numeric("lost_minutes", "Lost", "minutes"),
  numeric("delay_minutes", "Late", "minutes"),
  numeric("cancelled", "Cancelled"),
  numeric("diverted", "Diverted"),
  PER_FLIGHT,
];

const mostFlights = ({ rules, stratum }) =>
  rules.mostFlights[stratum === "all" ? "system" : "other"];

// `order` names the columns that a table may first be sorted by, and `empty` says why it has no
// rows. A `cut` says which rows it holds if not all, and `find` is the search field's example.
export const LISTINGS = {
  routes: {
    noun: "route",
    columns: routeColumns,
    order: ["carried_minutes", "delay_minutes", "flights"],
    find: "Airport, city, or ORD to BOS",
    note: ({ about }) =>
      ["Carried minutes came with an aircraft that was already late.", ...about.cautions].join(" "),
    every: (view) => view.routes,
    rows: (view) => view.routes.filter(SUBSETS[view.show].test),
    cut: ({ show }) => show !== "all" && SUBSETS[show].name.toLowerCase(),
    empty: (view) => SUBSETS[view.show].empty(view),
  },
  airports: {
    noun: "airport",
    columns: airportColumns,
    order: ["knock_on_minutes", "delay_minutes"],
    find: "Airport or city",
    note: () =>
      "An airport caused its born minutes, and they caused the knock-on minutes on later " +
      "flights. It suffered the late minutes.",
    rows: (view) => view.airports,
    empty: () => "There are no airports.",
  },
  airlines: {
    noun: "airline",
    columns: airlineColumns,
    order: ["on_time_share", "flights"],
    note: () => "`rngc airlines` also gives departures, reported causes, and ranks at one airport.",
    rows: (view) => view.airlines.map((row) => ({ ...row, airline: row.stratum })),
    empty: () => "These flights were run without each airline's own figures.",
  },
  flights: {
    noun: "flight",
    columns: flightColumns,
    order: ["steady_minutes"],
    find: "Airport, city, or ORD to BOS",
    note: () =>
      "Steady minutes are what a flight caused on later legs, without its worst day. Pick a " +
      "flight to see that day. `rngc flights` ranks them all.",
    rows: (view) => view.flights.map((row) => ({ ...row, flight: flightName(row) })),
    cut: (view) => view.flights.length === mostFlights(view) && `the worst ${mostFlights(view)}`,
    empty: whyNoFlights,
  },
  buffers: {
    noun: "hour",
    columns: bufferColumns,
    order: ["expected_per_minute"],
    find: "Airport or city",
    note: ({ rules }) =>
      `What ${rules.bufferMinutes} more minutes on the ground before that hour's departures ` +
      "should save next month, if the aircraft's whole later day moves with them. " +
      "`rngc retime` plans single flights.",
    rows: (view) => view.buffers,
    cut: ({ rules }) =>
      `with ${count(rules.fewestTurns, "turn")} or more that save ${rules.leastSaving} or more`,
    empty: whyNoBuffers,
  },
  days: {
    noun: "day",
    columns: dayColumns,
    order: ["lost_minutes"],
    note: ({ rules }) =>
      `Lost minutes are the lateness, and ${rules.cancelledMinutes} ` +
      "for each flight that was cancelled or diverted.",
    rows: daysOf,
    cut: ({ airport }) => airport && `at ${airport}`,
    empty: whyNoDays,
  },
};

// The chosen table. Its note says why any figure is missing.
export function listingOf(view) {
  const listing = LISTINGS[view.table],
    rows = listing.rows(view),
    every = listing.every?.(view) ?? rows;
  const columns = every.length ? knownColumns(listing.columns(view), every) : listing.columns(view);
  return {
    ...listing,
    rows,
    columns,
    order: listing.order.find((key) => has(every, key)) ?? listing.order[0],
    note: [listing.note(view), rows.length && view.about.why].filter(Boolean).join(" "),
    cut: listing.cut?.(view),
  };
}

const sinceBefore =
  (sentence) =>
  ({ about, period, isMonth }) =>
    !isMonth
      ? MONTHLY
      : about.previous
        ? sentence(periodName(about.previous))
        : `${periodName(period)} is the first month here, ` +
          "so there is no earlier one to compare its links with.";

// The choices of which routes to show.
export const SUBSETS = {
  all: {
    name: "All routes and links",
    test: (route) => route.linked || route.flights,
    empty: whyNoLinks,
  },
  links: { name: "Links", test: (route) => route.linked, empty: whyNoLinks },
  new: {
    name: "New links",
    test: (route) => route.link === "new",
    empty: sinceBefore((month) => `No link is new since ${month}.`),
  },
  gone: {
    name: "Links not confirmed",
    test: (route) => route.link === "not confirmed",
    empty: sinceBefore((month) => `No link of ${month} is missing in this month.`),
  },
  steady: {
    name: "Links found every month",
    test: (route) => route.linked && route.months_found === route.months_published,
    empty: () => "No link was found in every month.",
  },
  indirect: {
    name: "Links with no direct flight",
    test: (route) => route.linked && !route.flights,
    empty: () => "No link was found between airports with no direct flight.",
  },
};
