// One airport: its sources, its targets and its hourly delay. Until one is picked, the top spreader.

const HOUR = 3600_000;

function showAirport(view) {
  const airport = view.picked ?? view.spreaders[0] ?? view.airports[0];
  const code = airport.airport, rank = view.spreaders.indexOf(airport) + 1;
  fill("airport-panel",
    element("p", { className: "eyebrow" }, view.picked
      ? element("button", { onclick: () => choose({ airport: "" }) }, "← Whole network")
      : rank ? "Top spreader" : "Airport"),
    element("h3", { style: "margin-top: 0" }, `${code} ${shortName(airport)}`),
    paragraph(`${count(airport.flights, "scheduled arrival")}, ${number(airport.cancelled)} ` +
      `cancelled. Mean delay ${number(airport.mean_delay, 1)} min.`),
    rank && paragraph(`Spreader ${rank}: ten more minutes on each of its flights would add about `,
      strong(number(airport.reach_minutes)), " minutes downstream."),
    !airport.analysed && paragraph(`Its sources were not searched: ${airport.skip_reason}.`),
    airport.analysed && neighbours(view, code, "Takes delay from", "target", "source"),
    airport.out_degree !== null && neighbours(view, code, "Passes delay to", "source", "target"));
  fill("hourly-title", `Hourly arrival delay at ${code}`);
  return drawHourly(view, code);
}

function neighbours(view, code, title, end, other) {
  const links = view.links.filter((link) => link[end] === code);
  const gone = view.gone.filter((link) => link[end] === code);
  const columns = [
    { title: "Airport", words: true, cell: (link) => airportButton(link[other]) },
    ...LINK_COLUMNS.filter(({ key }) => ["lag", "effect", "months_found"].includes(key)),
  ];
  return [
    element("h3", {}, `${title} ${links.length ? count(links.length, "airport") : "no airport that the data can prove"}`),
    links.length && element("table", { id: `${other}s` }, tableParts(columns, links)),
    gone.length && element("p", { className: "hint" },
      `Gone since ${monthName(gone[0].previous_month)}: ${gone.map((l) => l[other]).join(", ")}`),
  ];
}

function drawHourly(view, code) {
  const [hours, minutes] = view.hourly(code);
  const time = (hour) => new Date(hour * HOUR).toISOString().slice(0, 16);
  return draw("hourly", [{
    type: "bar", x: hours.map(time), y: minutes, width: HOUR,
    marker: { color: minutes.map((value) => (value > 0 ? BLUE : GREY)), line: { width: 0 } },
    hovertemplate: "%{x|%a %-d %b, %H:%M} UTC: %{y} min<extra></extra>",
  }], {
    xaxis: axis(`Hour of scheduled arrival (UTC)${TOUCH ? "" : "; drag to zoom"}`, {
      type: "date", range: [time(view.hours[0] - 1), time(view.hours[1] + 1)], fixedrange: false,
    }),
    yaxis: axis("Mean delay (minutes)"),
    hovermode: "x", dragmode: TOUCH ? false : "zoom",
  });
}
