// Why the page has nothing to show in some place. Where a figure is null, `about.why` says why.

import { has } from "rows";
import { periodName } from "words";

export const MONTHLY = "Each month has a network of its own. Choose a month to see this.";

// The sentence for a figure that these rows lack, or false if they have it.
export const whyNull = (view, rows, key) => !has(rows, key) && view.about.why;

export const whyNoLinks = ({ metrics }) =>
  metrics.nodes < 2
    ? "Too few airports have enough flights to test whether one's delay follows another's."
    : "No airport's delay measurably follows another's.";

export const whyNoFlights = (view) =>
  whyNull(view, [view.metrics], "on_time") ||
  whyNull(view, [view.metrics], "carried_minutes") ||
  "No flight is known to have made a later one late.";

export const whyNoBuffers = (view) =>
  whyNull(view, [view.metrics], "carried_minutes") ||
  (view.windowed
    ? "Turns are counted for whole windows of months. Choose a month to see them."
    : `No airport has an hour with ${view.rules.fewestTurns} or more departures at which more ` +
      "ground time is expected to save delay. Fewer are too few to judge.");

// For an airport that was picked and has no flights; otherwise false.
export const whyUnserved = ({ airport, picked, about, period }) =>
  airport &&
  !picked &&
  (about.kind === "system"
    ? `${airport} has no flights in ${periodName(period)}.`
    : `${about.name} has no flights at ${airport} in ${periodName(period)}.`);
