// What lies under the pointer: the tooltip of a mark, and the airport that a click or tap means.

import { byId } from "dom";

const REACH = { mouse: 6, pen: 10, touch: 16 }; // pixels by which a dot may be missed

const DOUBLE_MILLISECONDS = 400;

// Browsers move a tap's click to what they think was meant, so the press itself is kept.
let press, pressBefore;

// What the reader sees on top wins. Only a miss goes to the nearest dot.
function airportAt(chart, { clientX, clientY, pointerType }) {
  const top = document.elementFromPoint(clientX, clientY)?.closest("[data-airport]");
  if (top) return top.dataset.airport;
  const gaps = [...chart.querySelectorAll("circle[data-airport]")].map((dot) => {
    const { x, y, width } = dot.getBoundingClientRect(),
      radius = width / 2;
    return [Math.hypot(x + radius - clientX, y + radius - clientY) - radius, dot.dataset.airport];
  });
  return gaps.filter(([gap]) => gap <= REACH[pointerType]).sort((a, b) => a[0] - b[0])[0]?.[1];
}

const isSecondOfTwo = () =>
  pressBefore &&
  press.timeStamp - pressBefore.timeStamp < DOUBLE_MILLISECONDS &&
  Math.hypot(press.x - pressBefore.x, press.y - pressBefore.y) < REACH[press.pointerType];

// A click handler for a chart whose dots and labels stand for airports. A double click picks once,
// since its first half may have put another label under the pointer.
export const picking =
  (pick) =>
  ({ currentTarget }) => {
    const airport = press && !isSecondOfTwo() && airportAt(currentTarget, press);
    if (airport) pick(airport);
  };

export const hideTip = () => {
  byId("tip").hidden = true;
};

function showTip(mark, { clientX, clientY }) {
  const tip = Object.assign(byId("tip"), { hidden: !mark, textContent: mark?.dataset.tip });
  const left = Math.min(clientX + 12, document.documentElement.clientWidth - tip.offsetWidth - 6);
  tip.style.translate = `${Math.max(6, left)}px ${clientY - tip.offsetHeight - 12}px`;
}

// A mouse shows a tip while it hovers. A tap shows one only where it does nothing else.
export function watchPointer() {
  const mark = (event) => event.target.closest?.("[data-tip]");
  addEventListener("pointermove", (event) => {
    if (event.pointerType !== "touch") showTip(event.buttons ? null : mark(event), event);
  });
  addEventListener(
    "pointerdown",
    (event) => {
      [pressBefore, press] = [press, event];
      hideTip();
    },
    { capture: true },
  );
  addEventListener("pointerup", (event) => {
    if (event.pointerType === "touch" && !event.target.closest(".picks"))
      showTip(mark(event), event);
  });
  for (const kind of ["scroll", "keydown"]) addEventListener(kind, hideTip);
  document.documentElement.onmouseleave = hideTip;
}
