// The table of links, which sorts and filters.

const PAGE_ROWS = 20;

const numeric = (key, title, unit, digits) =>
  ({ key, title, unit, cell: (link) => number(link[key], digits) });

const LINK_COLUMNS = [
  numeric("lag", "Lag", "hours", 0),
  numeric("weight", "Weight", "nats", 3),
  { key: "p_value", title: "p-value", cell: (link) => chance(link.p_value) },
  numeric("effect", "Effect", "min per min", 2),
  numeric("flights", "Direct", "flights", 0),
  numeric("carried_minutes", "Carried", "minutes", 0),
  {
    key: "months_found", title: "Found in", unit: "months",
    cell: (link) => `${link.months_found} of ${link.months_published}`,
  },
  { key: "change", title: "Change", words: true, cell: (link) => link.change ?? "–" },
];

const KINDS = {
  found: (view) => view.links,
  new: (view) => view.links.filter((link) => link.change === "new"),
  gone: (view) => view.gone,
  steady: (view) => view.links.filter((link) => link.months_found === link.months_published),
  indirect: (view) => view.links.filter((link) => !link.flights),
};

let order = { key: "weight", sign: -1 };

function showLinks(view, most = PAGE_ROWS) {
  const { key, sign } = order;
  const rows = matching(view, KINDS[byId("kind").value](view), byId("filter").value).sort((a, b) =>
    (a[key] === null) - (b[key] === null) || sign * ((a[key] > b[key]) - (a[key] < b[key])));
  const end = (key, title) =>
    ({ key, title, words: true, cell: (link) => namedAirport(view, link[key]) });
  const heading = (column, cell) => {
    const onclick = () => {
      order = { key: column.key, sign: column.key === key ? -sign : column.words ? 1 : -1 };
      showLinks(view, most);
      byId("links").querySelector("[aria-sort] button").focus();
    };
    cell.append(element("button", { onclick }, [...cell.childNodes]));
    if (column.key === key) cell.ariaSort = sign > 0 ? "ascending" : "descending";
    return cell;
  };
  const columns = [end("source", "From"), end("target", "To"), ...LINK_COLUMNS];
  fill("links", tableParts(columns, rows.slice(0, most), heading));
  fill("links-count", !rows.length ? "No links to show."
    : `${number(Math.min(most, rows.length))} of ${count(rows.length, "link")}.`,
    rows[0]?.change === "gone" && ` Their figures are from ${monthName(rows[0].previous_month)}.`);
  byId("more").hidden = rows.length <= most;
  byId("more").onclick = () => showLinks(view, most * 5);
  byId("filter").oninput = byId("kind").onchange = () => showLinks(view);
}

// Every word must be at one end. A word that is a code means that airport, and no other's name.
function matching(view, links, typed) {
  const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toUpperCase();
  const has = (code, word) => (view.byCode.has(word) ? code === word
    : folded(`${code} ${view.byCode.get(code)?.name ?? ""}`).includes(word));
  const words = folded(typed).split(/\s+/).filter(Boolean);
  return links.filter((link) => words.every((w) => has(link.source, w) || has(link.target, w)));
}
