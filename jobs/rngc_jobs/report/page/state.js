// The view's state. It lives in the address alone, so that reload, Back and bookmarks keep it all.

// A choice takes back those that were made for the one that it replaces.
const BELONGING = { month: ["day", "flight"], airline: ["day", "flight", "map"], airport: ["day"] };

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
    forgotten = Object.keys(changes).flatMap((key) => BELONGING[key] ?? []);
  const changed = Object.entries({
    ...Object.fromEntries(forgotten.map((key) => [key, ""])),
    ...changes,
  }).filter(([key, value]) => value !== (before[key] ?? ""));
  // The latest choice stands last, which tells where a bookmark should open.
  const kept = Object.entries(before).filter(([key]) => !changed.some(([other]) => other === key));
  const address = new URLSearchParams([...kept, ...changed].filter(([, value]) => value));
  const amends = replace || (control && control === editing) || !changed.length;
  history[amends ? "replaceState" : "pushState"]({ scrollY }, "", `#${address}`);
  editing = control;
  listener(reveal);
}

// The map goes back to its usual view, where it shows the airport, unless it was picked there.
export const visit = (airport) => choose({ airport, map: "" }, { reveal: "panel-title" });

export const openTable = (choices) =>
  choose({ find: "", show: "", sort: "", rows: "", ...choices }, { reveal: "tables-title" });

export function onChange(follow) {
  listener = follow;
  addEventListener("popstate", () => follow());
  for (const kind of ["popstate", "pointerdown", "focusout"]) {
    addEventListener(kind, () => {
      editing = null;
    });
  }
}
