// The bar that stays on top: the period, the airline, the sections, and choices that were not met.

import { action, byId, element, fill, offer, paragraph } from "dom";
import { reveal } from "focus";
import { choose } from "state";
import { periodName, stratumName } from "words";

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
  const { period, stratum, airport, problems } = view;
  offer(
    "month",
    view.periods.map((name) => [name, periodName(name)]),
    period,
  );
  offer(
    "airline",
    view.strata.map((one) => [one.stratum, stratumName(one)]),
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
  const about = [airport, stratum !== "all" && view.about.name, periodName(period)].filter(Boolean);
  document.title = `How delay spreads: ${about.join(", ")}`;
}
