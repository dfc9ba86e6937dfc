// Keeps the keyboard's focus, and the reader's place, where the reader is.

import { byId } from "dom";

const SETTLE_MILLISECONDS = 100; // Safari limits how often a page may write to its history.

export function reveal(id) {
  byId(id).scrollIntoView();
  byId(id).focus({ preventScroll: true });
}

// Redrawing may replace the focused element. Its successor has the same name in the same part of
// the page; where there is none, the focus goes to the part's heading.
export function keepingFocus(redraw) {
  const held = document.activeElement,
    part = held.parentElement?.closest("[id]");
  const nameOf = (node) => node.dataset.name ?? node.textContent;
  const wholes = [part, held.closest(".card"), held.closest("section")].filter(Boolean);
  redraw();
  if (held.isConnected && held.checkVisibility()) return;
  const twins = part ? [...(byId(part.id)?.querySelectorAll(held.localName) ?? [])] : [];
  const successor = twins.find((twin) => nameOf(twin) === nameOf(held) && twin.checkVisibility());
  const heading = wholes
    .filter((whole) => whole.isConnected)
    .map((whole) => whole.querySelector(":is(h2, h3)[tabindex]"))
    .find(Boolean);
  (successor ?? heading ?? byId("month")).focus({ preventScroll: true });
}

// The page is empty when the browser would restore its position, so it does that itself. A
// bookmark has no position, and opens at what it is about.
export function openAt(view, state) {
  const about = view.airport
    ? "panel-title"
    : view.day
      ? "day-title"
      : ["table", "find", "show", "sort"].some((key) => state[key]) && "tables-title";
  if (history.state) scrollTo(0, history.state.scrollY);
  else if (about) reveal(about);
  let settling;
  addEventListener("scroll", () => {
    clearTimeout(settling);
    settling = setTimeout(() => history.replaceState({ scrollY }, ""), SETTLE_MILLISECONDS);
  });
}
