// Unpacks the data and keeps the page in step with the choices, which live in its address.

const unpacked = new Map();

function unpack(name, read = "json") {
  if (!unpacked.has(name)) {
    const bytes = Uint8Array.from(atob(byId(`block-${name}`).textContent), (c) => c.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    unpacked.set(name, new Response(stream)[read]());
  }
  return unpacked.get(name);
}

function rowsOf(columns, stratum) {
  const entries = Object.entries(columns);
  return entries[0][1].flatMap((_, i) => (stratum === undefined || columns.stratum[i] === stratum
    ? [Object.fromEntries(entries.map(([key, values]) => [key, values[i]]))] : []));
}

// One airport's hours and mean delays. `_hourly` in content.py describes the bytes.
function hourly({ hours, minutesOffset }, bytes, { start, end } = { start: 0, end: 0 }) {
  const at = (i) => (bytes[i] | bytes[i + bytes.length / 2] << 8) << 16 >> 16;
  const rows = Array.from({ length: end - start }, (_, i) => start + i);
  let hour = hours[0];
  return [rows.map((i) => (hour += at(i))), rows.map((i) => at(i + bytes.length / 4) - minutesOffset)];
}

const choices = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

function choose(changes) {
  location.hash = new URLSearchParams({ ...choices(), ...changes });
}

function visit(airport) {
  choose({ airport });
  byId("network").scrollIntoView({ behavior: "smooth" });
}

// All that the sections need. A choice that this month lacks falls back to the whole.
async function select(wanted) {
  const overview = await unpack("overview");
  const month = overview.months.includes(wanted.month) ? wanted.month : overview.month;
  const data = await unpack(month);
  const stratum = data.strata.includes(wanted.airline) ? wanted.airline : data.strata[0];
  const metrics = rowsOf(overview.metrics);
  const places = new Map(rowsOf(data.places).map((row) => [row.airport, row]));
  const airports = rowsOf(data.airports, stratum).map((row) => ({ ...row, ...places.get(row.airport) }));
  const packed = new Uint8Array(await unpack(`hourly-${month}`, "arrayBuffer"));
  const links = rowsOf(data.links, stratum), byCode = new Map(airports.map((a) => [a.airport, a]));
  const figures = (name) => metrics.find((row) => row.month === month && row.stratum === name);
  return {
    month, stratum, airports, byCode, months: overview.months, strata: data.strata,
    runs: overview.runs, run: overview.runs[month], settings: JSON.parse(overview.runs[month].settings),
    metrics: figures(stratum),
    airlines: data.strata.filter((name) => name !== "all").map(figures),
    trend: metrics.filter((row) => row.stratum === stratum),
    reach: rowsOf(overview.reach, stratum),
    nodes: airports.filter((row) => row.out_degree !== null),
    spreaders: airports.filter((row) => row.reach_minutes > 0),
    picked: byCode.get(wanted.airport),
    links: links.filter((link) => link.change !== "gone"),
    gone: links.filter((link) => link.change === "gone"),
    hours: data.hours,
    hourly: (code) => hourly(data, packed, rowsOf(data.series, stratum).find((s) => s.airport === code)),
    layout: new Map(overview.layout.map(([code, ...place]) => [code, place])),
    coastlines: await unpack("coastlines"),
  };
}

function showChoices(view) {
  const offer = (id, values, chosen, name) =>
    fill(id, values.map((value) => new Option(name(value), value, false, value === chosen)));
  offer("month", view.months, view.month, (month) => monthName(month));
  offer("stratum", view.strata, view.stratum, stratumName);
  offer("airport", ["", ...[...view.byCode.keys()].sort()], view.picked?.airport,
    (code) => (code ? `${code} ${shortName(view.byCode.get(code))}` : "Whole network"));
  document.title = `How delay spreads: ${monthName(view.month)}`;
}

let drawnFor;

async function render() {
  document.body.ariaBusy = "true";
  const view = await select(choices()), scope = [view.month, view.stratum, innerWidth].join();
  showChoices(view);
  const sections = [showMap, showAirport];
  if (scope !== drawnFor) {
    const degrees = ["out_degree", "in_degree"].map((column) => () => showDegrees(view, column));
    sections.unshift(showSummary, showShape, showLinks);
    sections.push(...degrees, showAirlines, showTrends);
  }
  drawnFor = scope;
  for (const show of sections) {
    await Promise.all([show(view)].flat());
    await new Promise((resume) => setTimeout(resume)); // Lets the browser paint what is ready.
  }
  document.body.ariaBusy = "false";
}

document.head.append(element("script", { textContent: await unpack("plotly", "text") }));
byId("shown").value = isNarrow() ? "60" : "150";
let drawing = render();
const redraw = () => { drawing = drawing.then(render, render); }; // One at a time, in order.

for (const [id, key] of [["month", "month"], ["stratum", "airline"], ["airport", "airport"]]) {
  byId(id).onchange = ({ target }) => choose({ [key]: target.value });
}
for (const id of ["shown", "colouring", "extent"]) byId(id).onchange = redraw;
addEventListener("hashchange", redraw);

// A phone resizes whenever its address bar slides away; only another width matters.
let width = innerWidth, resizing;
addEventListener("resize", () => {
  if (width === innerWidth) return;
  width = innerWidth;
  clearTimeout(resizing);
  resizing = setTimeout(redraw, 150);
});
