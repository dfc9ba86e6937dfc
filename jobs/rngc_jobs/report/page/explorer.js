// The full tables, which filter, sort and save.

import { action, byId, fill, offer } from "dom";
import { emptyNote } from "figure";
import { LISTINGS, SUBSETS } from "listings";
import { sorted } from "rows";
import { csvButton } from "save";
import { answers, meaning, parse } from "search";
import { choose } from "state";
import { tableOf } from "table";
import { count, number } from "words";

const MORE_ROWS = 100;

export function wireExplorer() {
  byId("find").oninput = ({ target }) =>
    choose({ find: target.value, rows: "" }, { control: target });
  byId("show").onchange = ({ target }) =>
    choose({ show: target.value, rows: "" }, { control: target });
  for (const tab of byId("tabs").children)
    tab.onclick = () => choose({ table: tab.value, sort: "", rows: "" });
}

export function showExplorer(view) {
  const listing = LISTINGS[view.table],
    columns = listing.columns(view);
  const descending = view.sort.startsWith("-"),
    key = view.sort.replace("-", "");
  const change = (column) => {
    const down = column.key === key ? !descending : !column.words;
    choose({ sort: `${down ? "-" : ""}${column.key}` });
  };
  const { rows: found, asked, empty } = filtered(view, listing),
    rows = sorted(found, key, descending);
  const shown = rows.slice(0, view.rowsShown);
  const more = () => {
    const rows = String(shown.length + MORE_ROWS);
    choose({ rows }, { replace: true, reveal: `table-row-${shown.length}` });
  };
  const scrolled = byId("table").firstChild?.scrollLeft ?? 0;

  showControls(view);
  fill("table-note", listing.note(view));
  fill(
    "table",
    rows.length ? tableOf(columns, shown, { key, descending, change }) : emptyNote(empty),
  );
  keepPlace(scrolled);
  fill(
    "table-count",
    rows.length && [
      shown.length < rows.length && `${number(shown.length)} of `,
      `${count(rows.length, listing.noun)}${asked}.`,
    ],
  );
  fill(
    "table-tools",
    shown.length < rows.length && action("Show more", more),
    rows.length && csvButton(view, view.table, columns, rows),
  );
}

// The new table is scrolled as the old one was, or else to the column that it is sorted by.
function keepPlace(scrolled) {
  const frame = byId("table").firstChild,
    heading = frame.querySelector("[aria-sort]");
  if (!heading) return;
  const least = heading.offsetLeft + heading.offsetWidth - frame.clientWidth;
  frame.scrollLeft = Math.min(Math.max(scrolled, least), heading.offsetLeft);
  frame.querySelectorAll("tbody tr").forEach((row, i) => {
    Object.assign(row, { id: `table-row-${i}`, tabIndex: -1 });
  });
}

function showControls({ table, find, show }) {
  for (const tab of byId("tabs").children) tab.ariaPressed = tab.value === table;
  if (byId("find").value !== find) byId("find").value = find;
  byId("find").placeholder =
    table === "routes" ? "Airport, city, or ORD to BOS" : "Airport or city";
  offer(
    "show",
    Object.entries(SUBSETS).map(([value, { name }]) => [value, name]),
    show,
  );
  byId("find").parentElement.hidden = table === "days";
  byId("show").parentElement.hidden = table !== "routes";
}

// The rows that answer the search, what it was taken to mean, and what to say if there are none.
function filtered(view, listing) {
  const rows = listing.rows(view),
    typed = view.table === "days" ? "" : view.find.trim();
  if (!rows.length || !typed)
    return { rows, asked: "", empty: !rows.length && listing.empty(view) };
  const query = parse([...view.places.values()], typed);
  if (query.unknown)
    return { rows: [], empty: `No airport in this report matches “${query.unknown.join("” or “")}”.` };
  const asked = view.table === "routes" ? ` ${meaning(query)}` : ` for “${typed}”`;
  return {
    rows: rows.filter((row) => answers(query, row)),
    asked,
    empty: `This table has no ${listing.noun}${asked}.`,
  };
}
