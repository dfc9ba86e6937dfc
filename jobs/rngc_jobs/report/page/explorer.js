// The full tables, which filter, sort and save.

import { action, byId, fill, offer, withCode } from "dom";
import { emptyNote } from "figure";
import { SUBSETS } from "listings";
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
  const { listing } = view,
    { columns } = listing;
  const descending = view.sort.startsWith("-"),
    key = view.sort.replace("-", "");
  const change = (column) => {
    const down = column.key === key ? !descending : !column.words;
    choose({ sort: `${down ? "-" : ""}${column.key}` });
  };
  const { rows: found, asked, empty } = filtered(view, listing),
    rows = sorted(found, key, descending);
  const selection = [asked?.trim(), listing.cut].filter(Boolean).join("; ") || "all";
  const shown = rows.slice(0, view.rowsShown);
  const more = () => {
    const rows = String(shown.length + MORE_ROWS);
    choose({ rows }, { replace: true, reveal: `table-row-${shown.length}` });
  };
  const scrolled = byId("table").firstChild?.scrollLeft ?? 0;

  showControls(view);
  fill("table-note", withCode(listing.note));
  fill(
    "table",
    rows.length ? tableOf(columns, shown, { key, descending, change }) : emptyNote(empty),
  );
  keepPlace(scrolled);
  fill(
    "table-count",
    rows.length && [
      shown.length < rows.length && `${number(shown.length)} of `,
      `${count(rows.length, listing.noun)}${asked}${listing.cut ? ` (${listing.cut})` : ""}`,
      view.airport && view.table !== "days" && !asked && `, not only of ${view.airport}`,
      ".",
    ],
  );
  fill(
    "table-tools",
    shown.length < rows.length && action("Show more", more),
    rows.length && csvButton(view, view.table, columns, rows, selection),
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

function showControls({ table, listing, find, show }) {
  for (const tab of byId("tabs").children) tab.ariaPressed = tab.value === table;
  if (byId("find").value !== find) byId("find").value = find;
  byId("find").placeholder = listing.find ?? "";
  offer(
    "show",
    Object.entries(SUBSETS).map(([value, { name }]) => [value, name]),
    show,
  );
  byId("find").parentElement.hidden = !listing.find;
  byId("show").parentElement.hidden = table !== "routes";
}

// The rows that answer the search, what it was taken to mean, and what to say if there are none.
function filtered(view, listing) {
  const { rows } = listing,
    typed = listing.find && view.find.trim();
  if (!rows.length || !typed)
    return { rows, asked: "", empty: !rows.length && listing.empty(view) };
  const query = parse([...view.places.values()], typed);
  if (query.unknown)
    return {
      rows: [],
      empty: `No airport in this report matches “${query.unknown.join("” or “")}”.`,
    };
  const asked = "source" in rows[0] ? ` ${meaning(query)}` : ` for “${typed}”`;
  return {
    rows: rows.filter((row) => answers(query, row)),
    asked,
    empty: `This table has no ${listing.noun}${asked}${listing.cut ? ` (${listing.cut})` : ""}.`,
  };
}
