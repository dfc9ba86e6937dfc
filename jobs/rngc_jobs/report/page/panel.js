// The panel beside the map: the delay that one airport suffers and causes, or else the network's
// worst routes and days.

import { ORANGE, PINK } from "axes";
import { action, element, fill, hint, small, strong, withCode } from "dom";
import { emptyNote, titleBar } from "figure";
import { showRanking } from "ranking";
import { isKnown, ranked } from "rows";
import { csvButton } from "save";
import { showShares } from "shares";
import { choose, openTable, visit } from "state";
import { airportButton, airportColumn, knownColumns, numeric, tableOf, worded } from "table";
import { whyNull, whyUnserved } from "why";
import { airportName, cityName, count, dayName, number, percent, roughly } from "words";

const NEIGHBOURS = 4;

export function showPanel(view) {
  const { airport, picked } = view,
    part = (id) => element("div", { id });
  if (!airport) {
    fill(
      "panel",
      element("h3", { id: "panel-title", tabindex: -1 }, "The whole network"),
      ["carried", "worst"].map(part),
    );
    showRanking("carried", carried(view));
    showRanking("worst", worst(view));
    return;
  }
  fill(
    "panel",
    titleBar(
      "panel",
      `${airport} ${airportName(view.places.get(airport))}`,
      action("Close", () => visit("")),
    ),
    picked
      ? [
          part("suffered"),
          neighbours(view, "sources", "target", "source"),
          caused(view),
          neighbours(view, "targets", "source", "target"),
        ]
      : unserved(view),
  );
  if (picked)
    showShares(view, "suffered", `Delay that ${airport} suffered`, picked, suffered(picked));
}

function unserved(view) {
  const serving = view.strataAt(view.airport);
  const button = ({ stratum, name }) =>
    action(name, () => choose({ airline: stratum }, { reveal: "panel-title" }));
  const others = view.strata.filter(({ stratum }) => serving.includes(stratum));
  return [
    emptyNote(whyUnserved(view)),
    others.length && element("p", { class: "choices" }, "See it for:", others.map(button)),
  ];
}

const suffered = (row) =>
  `${count(row.flights, "arrival")}, ` +
  (isKnown(row.on_time_share) ? `${percent(row.on_time_share)} on time, ` : "") +
  `${number(row.cancelled)} cancelled` +
  (row.delay_minutes ? `; ${roughly(row.delay_minutes)} minutes late.` : ".");

// What the airport is to blame for, and where that finally lands.
function caused(view) {
  const { airport, picked } = view,
    { born_minutes: born, held_minutes: held, knock_on_minutes: later } = picked;
  const landings = view.landings(airport),
    columns = [
      airportColumn(view, "airport", "Finally lands at"),
      numeric("landed_minutes", "Minutes"),
    ];
  const tools = [
    action("Map", () => choose({ links: "lands" }, { reveal: "map" })),
    csvButton(
      view,
      `${airport}-lands`,
      columns,
      landings,
      `caused by ${airport}; the ${landings.length} largest`,
    ),
  ];
  const said = [
    isKnown(born) && `About ${roughly(born)} minutes`,
    isKnown(born) && held >= 1 && `, ${roughly(held)} of them on flights held elsewhere for it`,
    isKnown(born) && ". ",
    isKnown(later) &&
      `Later flights lost ${roughly(later)} ${isKnown(born) ? "more" : "minutes"}. `,
    !landings.length && withCode(view.about.why),
  ];
  return element(
    "div",
    { id: "caused" },
    titleBar("caused", `Delay that ${airport} caused`, landings.length && tools),
    hint(said),
    landings.length && tableOf(columns, landings.slice(0, NEIGHBOURS)),
  );
}

function neighbours(view, id, end, other) {
  const { airport, picked } = view,
    inward = end === "target",
    find = `${inward ? "to" : "from"} ${airport}`;
  const routes = view.routes.filter(
    (route) => route[end] === airport && (route.linked || route.carried_minutes > 0),
  );
  const columns = knownColumns(
    [
      airportColumn(view, other, "Airport"),
      numeric("carried_minutes", "Minutes carried"),
      worded("link", "Link"),
    ],
    routes,
  );
  const tools = [
    action("All", () => openTable({ table: "routes", find })),
    csvButton(
      view,
      `${airport}-${id}`,
      columns,
      routes,
      `${find}; links, and routes that carried delay`,
    ),
  ];
  const none = isKnown(picked.carried_minutes)
    ? `No link was found, and no flight ${find} is known to have carried delay.`
    : `No link ${find} was found.`;
  return element(
    "div",
    { id },
    titleBar(id, inward ? "Delay came from" : "Delay went on to", routes.length && tools),
    routes.length ? tableOf(columns, routes.slice(0, NEIGHBOURS)) : emptyNote(none),
    inward && !picked.analysed && hint(`Links into it were not looked for: ${picked.skip_reason}.`),
  );
}

function carried(view) {
  const cities = (row) =>
    [row.source, row.target].map((code) => cityName(view.places.get(code)) || code);
  return {
    title: "Routes that carried the most",
    note: "Minutes late because the aircraft came in late.",
    key: "carried_minutes",
    colour: ORANGE,
    all: { table: "routes" },
    most: 6,
    rows: ranked(view.routes, "carried_minutes"),
    empty:
      whyNull(view, view.routes, "carried_minutes") ||
      "No aircraft is known to have brought delay to its next flight.",
    item: (row) => [
      [
        airportButton(row.source),
        " → ",
        airportButton(row.target),
        " ",
        small(cities(row).join(" to ")),
      ],
      strong(roughly(row.carried_minutes)),
    ],
  };
}

function worst(view) {
  const open = (day) => () => choose({ day: day.date }, { reveal: "day-title" });
  return {
    title: "The worst days",
    note: `Minutes lost. A flight that never came counts ${view.rules.cancelledMinutes}.`,
    key: "lost_minutes",
    colour: PINK,
    all: { table: "days" },
    most: 6,
    rows: ranked(view.days, "lost_minutes"),
    empty: whyNull(view, view.days, "date") || "No day had a late or cancelled flight.",
    item: (day) => [
      [
        element("button", { class: "code", onclick: open(day) }, dayName(day.date, "short")),
        " ",
        day.cancelled && small(`${number(day.cancelled)} cancelled`),
      ],
      strong(roughly(day.lost_minutes)),
    ],
  };
}
