// The frame around a chart: its title, its legend and the button that saves it.

import { element, fill, hint, withCode } from "dom";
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

export const emptyNote = (sentence) => element("p", { class: "empty" }, withCode(sentence));

// Fills the element `id`. `draw(width)` gives the chart, unless `empty` says why there is none.
// Where every value is 0 it gives nothing, and the sentence `allZero` stands in for bare axes.
// The legend's entries are [text, colour]. With `keepsNote` the note stays even without a chart.
export function showFigure(view, id, figure) {
  const { title, note, legend = [], tool, empty, allZero, draw, after } = figure;
  const say = (sentence) =>
    fill(id, titleBar(id, title), figure.keepsNote && hint(note), emptyNote(sentence));
  if (empty) return say(empty);
  const holder = element("div", { id: `${id}-chart`, class: "chart" });
  fill(
    id,
    titleBar(id, title, svgButton(view, holder, { title, note, legend }), tool),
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
