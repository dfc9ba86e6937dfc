// One stratum across the published months.

function showTrends(view) {
  const rows = view.trend;
  byId("trends").hidden = rows.length < 2;
  const partial = rows.filter((row) => !view.runs[row.month].complete);
  fill("trends-note",
    rows.length < 2 ? "Trends appear once a second month is published."
      : `${stratumName(view.stratum)}, over ${count(rows.length, "published month")}. A weak link ` +
        "can come and go by chance; one found month after month is the one to act on.",
    rows.length > 1 && partial.length &&
      ` Incomplete: ${listed(partial.map((row) => monthName(row.month)))}.`,
    new Set(rows.map((row) => view.runs[row.month].settings)).size > 1 &&
      " The months were run with different settings, which changes the counts too.");
  if (rows.length < 2) return [];

  const names = rows.map((row) => monthName(row.month, "short"));
  const line = (name, y, color, symbol) =>
    ({ name, y, mode: "lines+markers", line: { color, width: 2 }, marker: { size: 7, symbol } });
  const values = (key) => rows.map((row) => row[key]);
  const bars = (name, key, color) => ({ name, y: [null, ...values(key).slice(1)], type: "bar", marker: { color } });
  const chart = (id, title, traces, digits = 0) => {
    const step = Math.ceil(rows.length / (byId(id).clientWidth / 48));
    const ticks = names.filter((_, i) => i % step === 0);
    return draw(id, traces.map((trace) => ({ x: names, ...trace })), {
      xaxis: axis("", {
        type: "category", tickvals: ticks, ticktext: ticks.map((name) => name.replace(" ", "<br>")),
        tickangle: 0, showgrid: false,
      }),
      yaxis: {
        ...(digits ? axis(title, { rangemode: "tozero" }) : countAxis(title, traces.flatMap((t) => t.y))),
        hoverformat: `,.${digits}f`,
      },
      showlegend: !digits, hovermode: "x unified",
    });
  };
  const reach = ({ airport }, i) => line(plain(airport), rows.map(({ month }) =>
    view.reach.find((row) => row.month === month && row.airport === airport)?.reach_minutes ?? null),
    PALETTE[i], i);
  return [
    chart("trend-links", "Links",
      [line("Found", values("links"), BLUE, 0), line("Control", values("control_links"), GREY, 2)]),
    chart("trend-change", "Links", [bars("New", "new", BLUE), bars("Gone", "gone", "#e69f00")]),
    chart("trend-delay", "Minutes late per flight",
      [line("Minutes", rows.map((row) => row.delay_minutes / row.flights), BLUE, 0)], 1),
    chart("trend-reach", "Minutes downstream", view.spreaders.slice(0, PALETTE.length).map(reach)),
  ];
}
