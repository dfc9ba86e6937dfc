// What the address means. A choice that cannot be met is never dropped in silence: it becomes one
// of the view's `problems`, which the header shows.

import { isNarrow } from "dom";
import { LISTINGS, SUBSETS, listingOf } from "listings";
import { scopeOf } from "scope";
import { flightKey } from "timeline";
import { unpack } from "unpack";
import { periodName } from "words";

const ARROWS = ["60", "150", "all", "lands"];
const COLOURINGS = ["minutes", "community"];
const FIRST_ROWS = 15;

let latest;

export async function viewOf(state) {
  const overview = await unpack("overview"),
    { periods, published, opening } = overview.facts;
  const choices = new Choices(state);
  const period = choices.among(
    "month",
    periods,
    opening,
    (typed) =>
      (published.includes(typed)
        ? `This file lacks ${periodName(typed)}; \`rngc report --month ${typed}\` makes one with it.`
        : `There is no period “${typed}” in this report.`) + ` Showing ${periodName(opening)}.`,
  );
  const block = await unpack(period),
    [first] = block.facts.strata;
  const stratum = choices.among(
    "airline",
    block.facts.strata.map((one) => one.stratum),
    first.stratum,
    (typed) => `${periodName(period)} has no airline “${typed}”. Showing “${first.name}”.`,
  );
  const isLatest = latest?.period === period && latest.stratum === stratum;
  const scope = (latest = isLatest ? latest : await scopeOf(overview, block, period, stratum));

  const airport = choices.among(
    "airport",
    [...scope.places.keys()],
    null,
    (typed) => `There is no airport “${typed}” in this report. Showing the whole network.`,
  );
  const view = {
    ...scope,
    airport,
    picked: scope.byCode.get(airport),
    table: choices.among("table", Object.keys(LISTINGS), "routes"),
    show: choices.among("show", Object.keys(SUBSETS), "all"),
  };
  const listing = listingOf(view);
  return {
    ...view,
    listing,
    day: choices.among(
      "day",
      scope.days.map((day) => day.date),
      null,
      (typed) => `There are no figures for the day “${typed}” here.`,
    ),
    flight: choices.among(
      "flight",
      scope.flights.map(flightKey),
      null,
      (typed) => `The flight “${typed}” is not among those that start the worst chains here.`,
    ),
    arrows: choices.among("links", ARROWS, ARROWS[isNarrow() ? 0 : 1]),
    colouring: choices.among("colour", COLOURINGS, COLOURINGS[0]),
    camera: choices.read("map", cameraOf),
    find: choices.read("find", String) ?? "",
    sort: choices.among(
      "sort",
      listing.columns.flatMap(({ key }) => [key, `-${key}`]),
      `-${listing.order}`,
      (typed) => `The table has no column “${typed.replace("-", "")}” to sort by here.`,
    ),
    rowsShown:
      choices.read("rows", (typed) => (/^[1-9]\d*$/.test(typed) ? Number(typed) : null)) ??
      FIRST_ROWS,
    problems: choices.problems(),
  };
}

function cameraOf(typed) {
  const [x, y, span] = typed.split("_").map(Number);
  return [x, y, span].every(Number.isFinite) && span > 0 ? { x, y, span } : null;
}

// Reads the state's choices one by one, and notes those that make no sense.
class Choices {
  #unread;
  #problems = [];

  constructor(state) {
    this.#unread = new Map(Object.entries(state).filter(([, typed]) => typed));
  }

  read(key, parse, complaint = (typed) => ignored(key, typed)) {
    const typed = this.#unread.get(key),
      value = this.#unread.delete(key) ? parse(typed) : null;
    if (typed && !value) this.#problems.push({ key, text: complaint(typed) });
    return value;
  }

  // One of `names`, in any letter case.
  among(key, names, fallback, complaint) {
    const meant = (typed) =>
      names.includes(typed)
        ? typed
        : names.find((name) => name.toUpperCase() === typed.trim().toUpperCase());
    return this.read(key, meant, complaint) ?? fallback;
  }

  problems() {
    return [
      ...this.#problems,
      ...[...this.#unread].map(([key, typed]) => ({ key, text: ignored(key, typed) })),
    ];
  }
}

const ignored = (key, typed) =>
  `The address asks for “${key}=${typed}”, which this report does not offer.`;
