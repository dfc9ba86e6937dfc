// The top of the page: the findings in plain words.

const LISTED = 8;
const NOISY_SHARE = 0.25; // of the links; beyond it, single links should not be trusted

function showSummary(view) {
  const { metrics } = view;
  fill("scope", `${monthName(view.month)} · ${stratumName(view.stratum)}`);
  fill("headline", headline(view));
  fill("notices", notices(view).map((text) => element("p", { className: "notice" }, text)));
  const tile = (title, value, note) => element("div", {},
    element("dt", {}, title), element("dd", {}, number(value), small(note)));
  fill("tiles",
    tile("Flights", metrics.flights, `at ${count(view.airports.length, "airport")}`),
    tile("Minutes late", metrics.delay_minutes,
      `${number(metrics.delay_minutes / metrics.flights, 1)} per flight`),
    tile("Links", metrics.links, `among ${count(metrics.nodes, "airport")}`),
    tile("Control links", metrics.control_links, "what chance alone gives"));
  const none = (text) => element("li", {}, text);
  const spreaders = view.spreaders.slice(0, LISTED).map((row) => spreaderItem(view, row));
  fill("spreaders", spreaders.length ? spreaders : none("No airport was shown to spread delay."));
  const strongest = view.links.slice(0, LISTED / 2).map((link) => linkItem(view, link));
  fill("strongest", strongest.length ? strongest : none("No links were found."));
  fill("carried", mostCarried(view));
  fill("certainty", certainty(metrics));
  fill("dropped", dropped(view));
}

function headline({ metrics, spreaders }) {
  if (!metrics.links) {
    return metrics.nodes < 2
      ? "No links were found: too few airports have enough hours with arrivals."
      : "No links were found: no airport's delay measurably follows another's.";
  }
  if (metrics.control_links * 2 >= metrics.links || !spreaders.length) {
    return `${count(metrics.links, "link")} found, with no clear sign of who spreads delay.`;
  }
  const top = spreaders.slice(0, 3), reach = (rows) => rows.reduce((s, a) => s + a.reach_minutes, 0);
  return `${listed(top.map((row) => row.airport))} ${top.length > 1 ? "spread" : "spreads"} ` +
    `the most delay, with ${number(100 * reach(top) / reach(spreaders))}% of the estimated knock-on.`;
}

function notices({ metrics, run, settings }) {
  return [
    settings.window > 1 && `Each month here stands for the ${settings.window} months that end with ` +
      "it, so neighbouring months share flights.",
    !run.complete && `This month is incomplete: it has flights on ${count(run.days, "day")}.`,
    metrics.links > 0 && metrics.control_links > NOISY_SHARE * metrics.links &&
      `Read with care: chance alone gives ${count(metrics.control_links, "link")} here, ` +
      `beside the ${number(metrics.links)} found.`,
  ].filter(Boolean);
}

const pair = (left, right) =>
  element("div", { className: "pair" }, element("span", {}, left), element("span", {}, right));

const meter = (share, colour) =>
  element("div", { className: "meter", style: `width: ${100 * share}%; background: ${colour}` });

function spreaderItem(view, row) {
  return element("li", {},
    pair(namedAirport(view, row.airport), [strong(number(row.reach_minutes)), " min"]),
    meter(row.reach_minutes / view.spreaders[0].reach_minutes, spreaderColour(view, row.airport)));
}

function spreaderColour(view, code) {
  const top = view.spreaders.slice(0, PALETTE.length);
  return PALETTE[top.findIndex((row) => row.airport === code)] ?? GREY;
}

const route = (link) => [airportButton(link.source), " → ", airportButton(link.target)];

function linkItem(view, link) {
  const minutes = `${number(Math.abs(10 * link.effect), 1)} min ${link.effect < 0 ? "less" : "more"}`;
  return element("li", {},
    pair(route(link), `${count(link.lag, "hour")} later`),
    element("small", { className: "names" }, [link.source, link.target]
      .map((code) => shortName(view.byCode.get(code)) || code).join(" to ")),
    small(`10 min at ${link.source} goes with ${minutes} at ${link.target}`));
}

// The weight favours small airports with one source, so the largest flows are named as well.
function mostCarried({ links }) {
  const top = links.filter((link) => link.carried_minutes > 0)
    .sort((a, b) => b.carried_minutes - a.carried_minutes).slice(0, 3);
  return top.length && [
    element("h3", {}, "Most delay carried by aircraft"),
    ...top.map((link) => pair(route(link), [strong(number(link.carried_minutes)), " min"])),
  ];
}

function certainty({ links, control_links: control }) {
  const most = Math.max(links, control, 1);
  const verdict = !links ? "There is no link to doubt."
    : !control ? "It found none, so few of the links, if any, are chance."
    : control >= links ? "So every link here may be chance."
    : `So at least ${number(Math.max(1, 100 * control / links))} in 100 links may be chance.`;
  return [
    pair("Links in the real flights", strong(number(links))), meter(links / most, BLUE),
    pair("Links in the control", strong(number(control))), meter(control / most, GREY),
    paragraph(`The control repeats the search on shifted days, where no link is real. ${verdict}`),
  ];
}

function dropped({ run, airports }) {
  const reasons = run.rows_dropped.filter(([, rows]) => rows).sort((a, b) => b[1] - a[1]);
  const skipped = airports.filter((row) => !row.analysed).length;
  const item = ([reason, rows]) => element("li", {}, `${reason.replaceAll("_", " ")}: ${number(rows)}`);
  return [
    paragraph(reasons.length
      ? `Of the month's ${count(run.rows_read, "row")}, ${number(run.rows_used)} were used. Dropped:`
      : `All of the month's ${count(run.rows_read, "row")} were used.`),
    reasons.length && element("ul", {}, reasons.map(item)),
    skipped && paragraph(`${number(skipped)} of ${count(airports.length, "airport")} had too ` +
      "little data to search for links."),
  ];
}
