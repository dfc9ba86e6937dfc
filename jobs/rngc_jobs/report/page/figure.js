// The frame around a chart: its title, its legend and the button that saves it.

import { element, fill, hint } from "dom";
import { svgButton } from "save";

export const legendOf = (entries) =>
  element(
    "p",
    { class: "legend" },
    entries.map(([text, colour]) =>
      element("span", {}, element("i", { style: `background: ${colour}` }), text),
    ),
  );

export const titleBar = (id, title, ...tools) =>
  element(
    "div",
    { class: "title" },
    element("h3", { id: `${id}-title`, tabindex: -1 }, title),
    tools,
  );

export const emptyNote = (sentence) => element("p", { class: "empty" }, sentence);

// Fills the element `id`. `draw(width)` gives the chart, unless `empty` says why there is none.
// Where every value is 0 it gives nothing, and the sentence `allZero` stands in for bare axes.
// The legend's entries are [text, colour].
export function showFigure(view, id, { title, note, legend = [], empty, allZero, draw, after }) {
  const say = (sentence) => fill(id, titleBar(id, title), emptyNote(sentence));
  if (empty) return say(empty);
  const holder = element("div", { id: `${id}-chart`, class: "chart" });
  fill(
    id,
    titleBar(id, title, svgButton(view, holder, { title, note, legend })),
    note && hint(note),
    holder,
    legend.length && legendOf(legend),
    after,
  );
  const chart = draw(holder.clientWidth);
  if (!chart) return say(allZero);
  chart.setAttribute("role", chart.querySelector("[tabindex]") ? "group" : "img");
  chart.ariaLabel = title;
  holder.append(chart);
}
