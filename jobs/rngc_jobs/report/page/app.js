// Starts the page, and keeps its sections in step with the state.

import { showAirlines } from "airlines";
import { showCalendar } from "calendar";
import { showDegrees } from "degrees";
import { showExplorer, wireExplorer } from "explorer";
import { keepingFocus, openAt, reveal } from "focus";
import { showHeader, wireHeader } from "header";
import { showClock, showDay } from "hours";
import { showMap, wireMap } from "map";
import { showPanel } from "panel";
import { showPicker, wirePicker } from "picker";
import { hideTip, watchPointer } from "pointer";
import { showShape } from "shape";
import { onChange, state } from "state";
import { showSummary } from "summary";
import { showTimeline, wireTimeline } from "timeline";
import { showTrends } from "trends";
import { showTrust } from "trust";
import { viewOf } from "view";

// Each section, with what it depends on besides the period, the stratum and the window's width.
const SECTIONS = [
  [showHeader, "airport", "problems"],
  [showSummary],
  [showTrust],
  [showPicker, "airport"],
  [showPanel, "airport"],
  [showMap, "airport", "arrows", "colouring", "camera"],
  [showClock, "airport"],
  [showCalendar, "airport", "day"],
  [showDay, "airport", "day"],
  [showExplorer, "airport", "table", "find", "show", "sort", "rowsShown"],
  [showTrends, "airport"],
  [showDegrees],
  [showAirlines],
  [showShape],
  [showTimeline, "flight"],
];

const drawnFor = new Map();
let latest = 0;

// Unpacking a period takes a moment, in which the reader may have chosen again.
async function render(revealed) {
  const turn = ++latest;
  document.body.ariaBusy = "true";
  const view = await viewOf(state());
  if (turn !== latest) return view;
  keepingFocus(() => {
    for (const [show, ...keys] of SECTIONS) {
      const inputs = JSON.stringify([
        innerWidth,
        ...["period", "stratum", ...keys].map((key) => view[key]),
      ]);
      if (drawnFor.get(show) === inputs) continue;
      hideTip();
      show(view);
      drawnFor.set(show, inputs);
    }
  });
  if (revealed) reveal(revealed);
  document.body.ariaBusy = "false";
  return view;
}

openAt(await render(), state());
for (const wire of [wireHeader, wirePicker, wireMap, wireExplorer, wireTimeline, watchPointer])
  wire();
onChange(render);
addEventListener("resize", () => render());
