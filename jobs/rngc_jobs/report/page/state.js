// The view's state. It lives in the address alone, so that reload, Back and bookmarks keep it all.

let listener, editing;

// Each choice as the address spells it. `view.js` says what they mean.
export const state = () =>
  Object.fromEntries(
    [...new URLSearchParams(location.hash.slice(1))].map(([key, value]) => [
      key.toLowerCase(),
      value,
    ]),
  );

// An empty value takes a choice back. `control` is the field that made the change: all that is
// typed into it is one step of the history. With `replace` the change is no step at all, and
// `reveal` names the element that the reader goes to once the page has followed.
export function choose(changes, { control, replace, reveal } = {}) {
  const before = state(),
    chosen = Object.entries({ ...before, ...changes }).filter(([, v]) => v);
  const address = new URLSearchParams(chosen).toString();
  const amends =
    replace ||
    (control && control === editing) ||
    address === new URLSearchParams(before).toString();
  history[amends ? "replaceState" : "pushState"](null, "", `#${address}`);
  editing = control;
  listener(reveal);
}

// The map goes back to its usual view, where it shows the airport, unless it was picked there.
export const visit = (airport) => choose({ airport, map: "" }, { reveal: "panel-title" });

export const openTable = (table, choices) =>
  choose({ table, find: "", show: "", sort: "", rows: "", ...choices }, { reveal: "tables-title" });

export function onChange(follow) {
  listener = follow;
  addEventListener("popstate", () => follow());
  for (const kind of ["popstate", "pointerdown", "focusout"]) {
    addEventListener(kind, () => {
      editing = null;
    });
  }
}
