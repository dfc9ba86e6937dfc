// The look that all charts share. It is all in attributes, so that a saved chart needs no style sheet.

import { shape } from "dom";
import { brief } from "words";

// Okabe and Ito's colours, which stay apart under the common kinds of colour blindness. Throughout
// the page, blue is delay where it is born, and orange is delay that is passed on.
export const PALETTE = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00"];
export const [BLUE, ORANGE, GREEN, PINK, AMBER] = PALETTE;
export const SKY = "#8cc3e6",
  INK = "#17232f",
  SOFT = "#55636f",
  GREY = "#98a3ad",
  GRID = "#e9edf1";

const FONT = getComputedStyle(document.body).fontFamily,
  FONT_SIZE = 11.5;
const ruler = Object.assign(new OffscreenCanvas(1, 1).getContext("2d"), {
  font: `${FONT_SIZE}px ${FONT}`,
});

export const textWidth = (text) => ruler.measureText(text).width;

export const canvas = (width, height, ...marks) =>
  shape(
    "svg",
    {
      width,
      height,
      viewBox: `0 0 ${width} ${height}`,
      "font-family": FONT,
      "font-size": FONT_SIZE,
    },
    marks,
  );

// Text whose middle lies at `y`.
export const label = (x, y, text, attributes) =>
  shape("text", { x, y, dy: "0.35em", fill: SOFT, ...attributes }, text);

export const centred = (x, y, text, attributes) =>
  label(x, y, text, { "text-anchor": "middle", ...attributes });
export const line = (x1, y1, x2, y2, stroke, attributes) =>
  shape("line", { x1, y1, x2, y2, stroke, ...attributes });

export const box = (x1, y1, x2, y2, fill, attributes) =>
  shape("rect", {
    x: Math.min(x1, x2),
    y: Math.min(y1, y2),
    width: Math.abs(x2 - x1),
    height: Math.abs(y2 - y1),
    fill,
    ...attributes,
  });

export const scale =
  ([low, high], [from, to]) =>
  (value) =>
    from + ((to - from) * (value - low)) / (high - low);

// About four round steps that span 0 and the values. Counts get none between whole numbers.
function ticks(values) {
  const known = values.filter(Number.isFinite),
    low = Math.min(0, ...known),
    high = Math.max(0, ...known);
  const least = Math.max((high - low) / 5, known.every(Number.isInteger) ? 1 : 0);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = [1, 2, 5, 10].map((times) => times * power).find((size) => size >= least);
  const first = Math.floor(low / step),
    last = Math.max(Math.ceil(high / step), first + 1);
  return Array.from({ length: last - first + 1 }, (_, i) => (first + i) * step);
}

// An upright axis for `values` with its grid, in a chart whose plot ends at `bottom`.
export function valueAxis(values, unit, width, bottom) {
  const marked = ticks(values),
    y = scale([marked[0], marked.at(-1)], [bottom, 28]);
  const left = 8 + Math.max(...marked.map((tick) => textWidth(brief(tick))));
  const marks = marked.map((tick) => [
    line(left, y(tick), width, y(tick), tick ? GRID : GREY),
    label(left - 6, y(tick), brief(tick), { "text-anchor": "end" }),
  ]);
  return { y, left, marks: [label(0, 8, unit), marks] };
}
