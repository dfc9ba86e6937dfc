// The tables of one period and stratum, joined and ranked as the sections need them.

import { has, ratio, sorted } from "rows";
import { unpack } from "unpack";

export async function scopeOf(overview, block, period, stratum) {
  const { strata, sources, seams } = block.facts,
    about = strata.find((one) => one.stratum === stratum);
  const rows = (table, wanted) => block.rows(table, { stratum, ...wanted });
  const chains = await unpack("flights");
  const before = about.previous ? (await unpack(about.previous)).rows("routes", { stratum }) : [];

  // A longer period holds the days at its seams, and takes the others from its months.
  const months = await Promise.all(
    Object.entries(sources).map(async ([month, source]) => [month, await unpack(source)]),
  );
  const daily = (table, wanted, dateOf) => [
    ...block.rows(table, wanted),
    ...months.flatMap(([month, source]) =>
      source
        .rows(table, wanted)
        .filter((row) => dateOf(row).startsWith(month) && !seams.includes(dateOf(row))),
    ),
  ];

  const places = new Map(overview.rows("places").map((place) => [place.airport, place]));
  const stations = rows("airports").map((row) => withRates({ ...row, ...places.get(row.airport) }));
  const airportKey = has(stations, "knock_on_minutes") ? "knock_on_minutes" : "delay_minutes",
    airports = sorted(stations, airportKey);
  // Each sort keeps the order of its ties, so the last key decides first.
  const routes = ["weight", "delay_minutes", "carried_minutes"].reduce(
    (all, key) => sorted(all, key),
    besidePrevious(rows("routes"), before),
  );
  const everyMetrics = strata.map((one) =>
    withRates({ ...one, ...one.trust, ...block.rows("metrics", { stratum: one.stratum })[0] }),
  );
  return {
    ...overview.facts,
    ...block.facts,
    period,
    stratum,
    about,
    places,
    airports,
    airportKey,
    routes,
    rows,
    trend: overview.rows("trend", { stratum }),
    metrics: everyMetrics.find((row) => row.stratum === stratum),
    // Groups and brands overlap with airlines, so only the chosen one stands among them.
    airlines: everyMetrics.filter(
      (row) => row.kind === "airline" || (row.stratum === stratum && row.kind !== "system"),
    ),
    byCode: new Map(airports.map((row) => [row.airport, row])),
    links: routes.filter((route) => route.linked),
    buffers: sorted(rows("buffers"), "expected_per_minute"),
    flights: chains.rows("flights", { period, stratum }),
    legsOf: ({ timeline }) => chains.rows("legs", { timeline }),
    landings: (born_at) => sorted(rows("landings", { born_at }), "landed_minutes"),
    days: worstFirst(rows("days")),
    airportDays: (wanted) =>
      worstFirst(daily("airportDays", { stratum, ...wanted }, (row) => row.date)),
    hoursAt: (airport) => daily("hours", { airport }, (row) => dateOf(row.hour)), // of all airlines
    rates: (airport) => overview.rows("rates", { stratum, airport }),
    strataAt: (airport) => block.rows("airports", { airport }).map((row) => row.stratum),
    layout: new Map(overview.facts.layout.map(([code, ...point]) => [code, point])),
  };
}

const HOUR_MILLISECONDS = 3_600_000;

export const dateOf = (hour) => new Date(hour * HOUR_MILLISECONDS).toISOString().slice(0, 10);

const withRates = (row) => ({
  ...row,
  on_time_share: ratio(row.on_time, row.flights),
  carried_share: ratio(row.carried_minutes, row.delay_minutes),
  minutes_per_flight: ratio(row.delay_minutes, row.arrived),
});

function besidePrevious(routes, before) {
  const key = (row) => JSON.stringify([row.source, row.target]),
    late = (row) => row && ratio(row.delay_minutes, row.flights - row.unarrived);
  const earlier = new Map(before.map((route) => [key(route), route]));
  return routes.map((route) => ({
    ...route,
    link: route.link ?? "no",
    linked: route.link === "yes" || route.link === "new",
    minutes_per_flight: late(route),
    carried_minutes_before: earlier.get(key(route))?.carried_minutes,
    minutes_per_flight_before: late(earlier.get(key(route))),
  }));
}

const worstFirst = (days) =>
  sorted(
    sorted(days, "date", false).map((day) => ({
      ...day,
      flights: day.arrived + day.cancelled + day.diverted + day.unknown,
      lost_minutes: day.delay_minutes + day.missed_minutes,
      minutes_per_flight: ratio(day.delay_minutes, day.arrived),
    })),
    "lost_minutes",
  );
