// The bar that stays on top: the month, the airline, the sections, and choices that were not met.

import { action, byId, element, fill, offer, paragraph } from "dom";
import { reveal } from "focus";
import { choose } from "state";
import { monthName, stratumName } from "words";

export function wireHeader() {
  for (const key of ["month", "airline"]) {
    byId(key).onchange = ({ target }) => choose({ [key]: target.value }, { control: target });
  }
  for (const button of byId("sections").children) {
    button.onclick = () => {
      byId("sections").togglePopover(false);
      reveal(button.value);
    };
  }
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
