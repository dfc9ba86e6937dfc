// A short ranking with a bar for each entry.

import { action, element, fill, hint, isNarrow } from "dom";
import { emptyNote, titleBar } from "figure";
import { openTable } from "state";

// It lists the first `rows`, whose bars show `key`. `item(row)` gives an entry's name and figure,
// and `all` the choices that open the whole table.
export function showRanking(id, { title, note, rows, key, colour, item, all, empty, most = 5 }) {
  const entry = (row) => {
    const [name, figure] = item(row),
      share = row[key] / rows[0][key] || 0;
    return element(
      "li",
      {},
      element("div", { class: "pair" }, element("span", {}, name), element("span", {}, figure)),
      element("div", { class: "meter", style: `width: ${100 * share}%; background: ${colour}` }),
    );
  };
  const listed = rows.slice(0, isNarrow() ? 3 : most);
  fill(
    id,
    titleBar(id, title, rows.length && action("All", () => openTable(all))),
    rows.length
      ? [hint(note), element("ol", { class: "ranking" }, listed.map(entry))]
      : emptyNote(empty),
  );
}
