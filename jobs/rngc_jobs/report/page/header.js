// The bar that stays on top: the month, the airline, the sections, and choices that were not met.

import { action, byId, element, fill, offer, paragraph } from "dom";
import { reveal } from "focus";
import { choose } from "state";
import { monthName, stratumName } from "words";

export function wireHeader() {
  const change =
    (key, forgotten) =>
    ({ target }) =>
      choose({ [key]: target.value, ...forgotten }, { control: target });
  byId("month").onchange = change("month", { day: "" });
  byId("airline").onchange = change("airline", { day: "", map: "" });
  for (const button of document.querySelectorAll("nav button"))
    button.onclick = () => reveal(button.value);
}

export function showHeader(view) {
  const { month, stratum, airport, problems } = view;
  offer(
    "month",
    view.months.map((name) => [name, monthName(name)]),
    month,
  );
  offer(
    "airline",
    view.strata.map((name) => [name, stratumName(name)]),
    stratum,
  );
  const forget = () =>
    choose(Object.fromEntries(problems.map(({ key }) => [key, ""])), { replace: true });
  fill(
    "problems",
    problems.length &&
      element(
        "div",
        {},
        paragraph(problems.map(({ text }) => text).join(" ")),
        action("Dismiss", forget),
      ),
  );
  document.documentElement.style.scrollPaddingTop = `${byId("header").offsetHeight + 12}px`;
  const about = [airport, stratum !== "all" && stratum, monthName(month)].filter(Boolean);
  document.title = `How delay spreads: ${about.join(", ")}`;
}
