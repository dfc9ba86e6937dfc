// The panel beside the map: one airport's shares, sources and targets, or else the main spreaders.

import { action, element, fill, hint, isNarrow, paragraph } from "dom";
import { emptyNote, titleBar } from "figure";
import { ranked } from "rows";
import { csvButton } from "save";
import { showShares } from "shares";
import { choose, openTable, visit } from "state";
import { airportColumn, numeric, tableOf, worded } from "table";
import { airportName, count, monthName, number, roughly, stratumName } from "words";

const NEIGHBOURS = 6,
  SPREADERS = 17;

export function showPanel(view) {
  const { airport, picked } = view;
  if (!airport) {
    fill("panel", spreaders(view));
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
          facts(view),
          element("div", { id: "airport-shares" }),
          neighbours(view, "sources", "Delay comes from", "target", "source"),
          neighbours(view, "targets", "Delay goes to", "source", "target"),
        ]
      : unserved(view),
  );
  if (picked) showShares(view, "airport-shares", "Its arrivals' late minutes", picked);
}

export const unservedNote = ({ airport, stratum, month }) =>
  stratum === "all"
    ? `${airport} has no flights in ${monthName(month)}.`
    : `${stratum} has no flights at ${airport} in ${monthName(month)}.`;

function unserved(view) {
  const serving = view.strata.filter((name) => view.strataAt(view.airport).includes(name));
  const button = (airline) =>
    action(stratumName(airline), () => choose({ airline, map: "" }, { reveal: "panel-title" }));
  return [
    emptyNote(unservedNote(view)),
    serving.length && element("p", { class: "choices" }, "See it for:", serving.map(button)),
  ];
}

function facts({ picked, run }) {
  return paragraph(
    `${count(picked.flights, "scheduled arrival")}, ${number(picked.cancelled)} cancelled. `,
    run.hasMinutes
      ? `About ${roughly(picked.born_minutes)} minutes were born here, ` +
          `and caused ${roughly(picked.knock_on_minutes)} more on later flights.`
      : `They were ${roughly(picked.delay_minutes)} minutes late in all.`,
    !picked.analysed && ` Links into it were not looked for: ${picked.skip_reason}.`,
  );
}

function neighbours(view, id, title, end, other) {
  const routes = view.routes.filter(
    (route) => route[end] === view.airport && (route.linked || route.carried_minutes > 0),
  );
  const columns = [
    airportColumn(view, other, "Airport"),
    numeric("carried_minutes", "Minutes carried"),
    worded("link", "Link"),
  ];
  const find = `${end === "target" ? "to" : "from"} ${view.airport}`;
  const tools = [
    action("All", () => openTable("routes", { find })),
    csvButton(view, `${view.airport}-${id}`, columns, routes),
  ];
  return element(
    "div",
    { id },
    titleBar(id, title, routes.length && tools),
    routes.length
      ? tableOf(columns, routes.slice(0, NEIGHBOURS))
      : emptyNote(
          view.run.hasMinutes
            ? `No link was found, and no flight ${find} is known to have carried delay.`
            : `No link ${find} was found, and this month has no minutes for other routes.`,
        ),
  );
}

function spreaders(view) {
  const rows = ranked(view.airports, "reach_minutes");
  const columns = [
    airportColumn(view, "airport", "Airport"),
    { ...numeric("reach_minutes", "Minutes"), cell: (row) => roughly(row.reach_minutes) },
  ];
  return [
    titleBar(
      "panel",
      "Where a delay reaches furthest",
      rows.length && csvButton(view, "reach", columns, rows),
    ),
    rows.length
      ? [
          hint(
            "Minutes that later flights would have lost, " +
              "had every arrival at the airport been ten minutes later.",
          ),
          tableOf(columns, rows.slice(0, isNarrow() ? NEIGHBOURS : SPREADERS)),
        ]
      : emptyNote("Ten more minutes on the arrivals would not have made any later flight late."),
  ];
}
