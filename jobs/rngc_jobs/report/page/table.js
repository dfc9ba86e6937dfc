// Tables, and the cells that several of them share.

import { element, small } from "dom";
import { has, isKnown } from "rows";
import { visit } from "state";
import { cityName, number } from "words";

export const airportButton = (code) =>
  element("button", { class: "code", onclick: () => visit(code) }, code);
export const namedAirport = (view, code) => [
  airportButton(code),
  " ",
  small(cityName(view.places.get(code))),
];

// A column is { key, title, unit, digits, words, cell(row) }. `key` names the value that is
// sorted and saved, and a column of `words` is set to the left.
export const numeric = (key, title, unit, digits = 0) => ({
  key,
  title,
  unit,
  digits,
  cell: (row) => number(row[key], digits),
});
export const share = (key, title) => ({
  key,
  title,
  unit: "%",
  digits: 3,
  cell: (row) => number(isKnown(row[key]) ? 100 * row[key] : null, 1),
});
export const worded = (key, title, cell = (row) => row[key] ?? "–") => ({
  key,
  title,
  words: true,
  cell,
});
export const airportColumn = (view, key, title) =>
  worded(key, title, (row) => namedAirport(view, row[key]));

// A figure that no row has gets no column.
export const knownColumns = (columns, rows) => columns.filter(({ key }) => has(rows, key));

// With `sorting`, which is { key, descending, change(column) }, the headings are buttons.
export function tableOf(columns, rows, sorting) {
  const side = (column) => (column.words ? "words" : null);
  const heading = (column) => {
    const title = [column.title, column.unit && small(column.unit)];
    const order =
      sorting?.key === column.key ? (sorting.descending ? "descending" : "ascending") : null;
    return element(
      "th",
      { class: side(column), scope: "col", "aria-sort": order },
      sorting ? element("button", { onclick: () => sorting.change(column) }, title) : title,
    );
  };
  const line = (row) =>
    element(
      "tr",
      {},
      columns.map((column) => element("td", { class: side(column) }, column.cell(row))),
    );
  return element(
    "div",
    { class: "scroll" },
    element(
      "table",
      {},
      element("thead", {}, element("tr", {}, columns.map(heading))),
      element("tbody", {}, rows.map(line)),
    ),
  );
}
