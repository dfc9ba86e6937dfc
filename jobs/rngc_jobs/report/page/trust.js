// How far the figures can be trusted, and what was left out of them.

import { element, fill, notice, paragraph, strong } from "dom";
import { isKnown, sum } from "rows";
import { whyNoLinks } from "why";
import { capital, count, number, percent, roughly } from "words";

const PHANTOM_SHARE = 0.1; // of the real routes' rate: twice the most that the method aims at
const GUESSED_SHARE = 0.1; // of the turns; a few gaps in the tail numbers change no ranking
const FEWEST_FLIGHTS = 1000; // With about 30 a day, one bad afternoon decides the month.
const UNSEARCHED_SHARE = 0.25; // of the flights; beyond it the links miss much of the network
// A check passes only if failing it would have taken this many cases. If that many are to be
// expected, finding none happens once in twenty times.
const FEWEST_CASES = 3;

export function showTrust(view) {
  const said = notices(view);
  fill("notices", said.length && notice(...said));
  fill(
    "trust",
    [chanceLinks, phantomRoutes, aircraft, data].map((check) => {
      const { verdict, level, text } = check(view);
      return element("li", { class: level }, strong(verdict), " ", text);
    }),
  );
  fill("left-out", leftOut(view));
}

const notices = ({ about, metrics }) =>
  [
    about.window > 1 &&
      `Each month here stands for the ${about.window} months that end with it, so neighbouring ` +
        "months share flights. Only flights that start chains are ranked by the month itself.",
    ...about.notices,
    about.noisy &&
      `Read the links between airports with care: chance alone gives ` +
        `${number(metrics.control_links)} here, beside the ${number(metrics.links)} found.`,
  ].filter(Boolean);

function chanceLinks(view) {
  const { links, control_links: control } = view.metrics;
  if (!links)
    return {
      level: "unknown",
      verdict: "No links were found.",
      text: `${whyNoLinks(view)} The minutes do not rest on links.`,
    };
  const text =
    "A link joins two airports where delay at one predicts delay at the other. " +
    `${view.isMonth ? "" : "Month by month, "}${number(links)} ${links === 1 ? "was" : "were"} ` +
    `found, and chance alone gives ${control ? `about ${roughly(control)}` : "none"}.`;
  if (view.about.noisy) return { level: "doubtful", verdict: "Many links may be chance.", text };
  return view.rules.noisyShare * links < FEWEST_CASES
    ? { level: "unknown", verdict: "Too few links to judge.", text }
    : { level: "sound", verdict: "Few links are chance.", text };
}

function phantomRoutes({ metrics }) {
  const { phantom_rate: rate, phantom_routes: routes, tested_routes: tested } = metrics;
  if (!routes || !tested) {
    const text = "The test needs nearby airports with enough flights, and today's default method.";
    return { level: "unknown", verdict: "Weather was not tested.", text };
  }
  const real = Math.min(1, metrics.direct_links / tested),
    allowed = PHANTOM_SHARE * real * routes;
  const text =
    `Of ${count(routes, "made-up route")} with only the weather of a real one, ` +
    `${rate ? percent(rate) : "none"} passed as links, ` +
    `against ${percent(real)} of the real routes.`;
  if (rate > PHANTOM_SHARE * real)
    return { level: "doubtful", verdict: "Weather may make links.", text };
  return allowed < FEWEST_CASES
    ? { level: "unknown", verdict: "Too few routes to test weather.", text }
    : { level: "sound", verdict: "Weather makes few links.", text };
}

function aircraft({ metrics: { tail_share: known, carried_minutes: carried } }) {
  if (!isKnown(known)) {
    const text = isKnown(carried)
      ? "No flight could be matched with the aircraft's flight before it."
      : "So nothing is said of the delay that they passed on.";
    return { level: "unknown", verdict: "Aircraft were not followed.", text };
  }
  return 1 - known > GUESSED_SHARE
    ? {
        level: "doubtful",
        verdict: "Aircraft are guessed.",
        text:
          "Without tail numbers, " +
          `${known ? `${percent(1 - known)} of the time an` : "each"} aircraft's next flight is ` +
          "guessed from the timetable. The minutes passed on are rougher for it.",
      }
    : {
        level: "sound",
        verdict: "Aircraft are known.",
        text:
          `${known < 1 ? capital(percent(known)) : "All"} of the ` +
          "flights that follow another were matched by tail number" +
          `${known < 1 ? ", and the rest guessed from the timetable" : ""}.`,
      };
}

const unsearched = (airports) => airports.filter((row) => !row.analysed);

function data({ metrics, airports, about }) {
  const skipped = unsearched(airports),
    share = sum(skipped, "flights") / metrics.flights;
  const few = metrics.flights < FEWEST_FLIGHTS,
    thin = few || share > UNSEARCHED_SHARE || !about.whole || about.withheld;
  return {
    level: thin ? "doubtful" : "sound",
    verdict: thin ? "The data is thin." : "The data is ample.",
    text: [
      few && `With only ${count(metrics.flights, "flight")}, a few bad ones decide each ranking. `,
      !about.whole && "Some flights are missing, as noted above. ",
      about.withheld && "It does not support every figure. ",
      skipped.length === airports.length
        ? "No airport had enough flights to test for links."
        : skipped.length
          ? `Links were looked for at ${number(airports.length - skipped.length)} ` +
            `of ${count(airports.length, "airport")}, which ` +
            `hold ${percent(1 - share)} of the flights. The others have too few.`
          : "Every airport had enough flights to test for links.",
    ],
  };
}

function leftOut({ rowsUsed, rowsDropped: dropped, windowed, airports, about, metrics }) {
  const list = (entries) =>
    element(
      "ul",
      {},
      entries.map(([reason, amount]) => element("li", {}, `${reason}: ${number(amount)}`)),
    );
  const read = rowsUsed + sum(dropped, 1);
  const skipped = unsearched(airports),
    reasons = [...Map.groupBy(skipped, (row) => row.skip_reason)];
  return [
    about.kind !== "system" || windowed
      ? paragraph(
          `The figures rest on ${count(metrics.flights, "flight")}. Rows that were dropped from ` +
            (windowed
              ? "the input are counted for whole windows; choose a month to see them."
              : "the input are not counted by airline; choose all airlines to see them."),
        )
      : dropped.length
        ? [
            paragraph(
              `Of ${count(read, "row")}, ${number(rowsUsed)} were used. These were dropped:`,
            ),
            list(dropped),
          ]
        : paragraph(`All ${count(read, "row")} were used.`),
    skipped.length && [
      paragraph(
        `Links into ${number(skipped.length)} of ${count(airports.length, "airport")} ` +
          "were not looked for. Their minutes still count. The reasons:",
      ),
      list(reasons.map(([reason, rows]) => [reason, rows.length])),
    ],
  ];
}
