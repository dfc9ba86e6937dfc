// Keeps the keyboard's focus, and the reader's place, where the reader is.

import { byId } from "dom";

const SETTLE_MILLISECONDS = 100; // Safari limits how often a page may write to its history.

const TABLE_CHOICES = ["table", "find", "show", "sort", "rows"];

// A heading goes to the top of the screen. Anything else moves no further than it must.
export function reveal(id) {
  byId(id).scrollIntoView({ block: byId(id).matches("h2, h3") ? "start" : "nearest" });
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
  const { activeElement: now } = document;
  if (now !== document.body ? now.checkVisibility() : held === now) return;
  const twins = part ? [...(byId(part.id)?.querySelectorAll(held.localName) ?? [])] : [];
  const successor = twins.find(
    (twin) => nameOf(twin) === nameOf(held) && twin.checkVisibility() && !twin.disabled,
  );
  const heading = wholes
    .filter((whole) => whole.isConnected)
    .map((whole) => whole.querySelector(":is(h2, h3)[tabindex]"))
    .find(Boolean);
  (successor ?? heading ?? byId("month")).focus({ preventScroll: true });
}

// The page is empty when the browser would restore its position, so it does that itself. A
// bookmark has no position, and opens at what its last choice is about.
export function openAt(view, state) {
  const about = TABLE_CHOICES.includes(Object.keys(state).at(-1))
    ? "tables-title"
    : view.airport
      ? "panel-title"
      : view.day && "day-title";
  if (history.state) scrollTo(0, history.state.scrollY);
  else if (about) reveal(about);
  let settling;
  addEventListener("scroll", () => {
    clearTimeout(settling);
    settling = setTimeout(() => history.replaceState({ scrollY }, ""), SETTLE_MILLISECONDS);
  });
}
