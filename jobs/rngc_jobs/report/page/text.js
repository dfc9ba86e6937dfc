// Elements, numbers and words. Text from the tables enters the page as text nodes only.

const byId = (id) => document.getElementById(id);

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter((child) => child !== null && child !== false));
  return node;
}

const fill = (id, ...children) => byId(id).replaceChildren(...children.flat().filter(Boolean));
const paragraph = (...children) => element("p", {}, ...children);
const small = (text) => element("small", {}, text);
const strong = (text) => element("strong", {}, text);

// A column is { title, unit, words, cell(row) }; `heading` may dress its title.
function tableParts(columns, rows, heading = (column, cell) => cell) {
  const cell = (tag, column, ...content) =>
    element(tag, { className: column.words ? "words" : "" }, ...content);
  const title = (c) => heading(c, cell("th", c, c.title, c.unit ? small(c.unit) : null));
  const line = (row) => element("tr", {}, columns.map((c) => cell("td", c, c.cell(row))));
  return [
    element("thead", {}, element("tr", {}, columns.map(title))),
    element("tbody", {}, rows.map(line)),
  ];
}

const FORMATS = [0, 1, 2, 3].map((digits) => new Intl.NumberFormat("en-US", {
  minimumFractionDigits: digits, maximumFractionDigits: digits, signDisplay: "negative",
}));

const number = (value, digits = 0) =>
  Number.isFinite(value) ? FORMATS[digits].format(value).replace("-", "−") : "–";
const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
const chance = (p) => (p !== null && p < 0.001 ? "< 0.001" : number(p, 3));
const listed = (words) => new Intl.ListFormat("en-GB").format(words);
const stratumName = (stratum) => (stratum === "all" ? "All airlines" : stratum);

const monthName = (month, style = "long") => new Date(`${month}-01T00:00Z`)
  .toLocaleDateString("en-US", { month: style, year: "numeric", timeZone: "UTC" });

const shortName = (airport) =>
  (airport?.name ?? "").replace(/ (International )?Airport$/, "");

const airportButton = (code) =>
  element("button", { className: "code", onclick: () => visit(code) }, code);

const namedAirport = (view, code) =>
  [airportButton(code), " ", small(shortName(view.byCode.get(code)))];
