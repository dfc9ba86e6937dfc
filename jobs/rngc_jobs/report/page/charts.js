// The kinds of chart that several sections draw. Each takes its width and gives an SVG element, or
// nothing if all of its values are 0.

import {
  AMBER,
  GREY,
  INK,
  box,
  canvas,
  centred,
  label,
  line,
  scale,
  textWidth,
  valueAxis,
} from "axes";
import { shape } from "dom";

const WIDEST_COLUMN = 36,
  BAR_ROW = 18;
const EDGE = 4; // pixels that a mark needs on each side, however narrow its slot

// Values over a row of `slots`, each { name, tip, parted }. A parted slot is not comparable with
// the one before it, and a dashed line says so. `marks(x, y, step)` draws the values.
function overSlots(width, { slots, unit, height = 210 }, values, marks) {
  if (!values.some(Boolean)) return null;
  const bottom = height - 22,
    { y, left, marks: axis } = valueAxis(values, unit, width, bottom);
  const step = (width - left - 2 * EDGE) / slots.length,
    x = (i) => left + EDGE + (i + 0.5) * step,
    reach = Math.max(step / 2, EDGE);
  // A slot is named if its name fits in the chart, and clears the last that was.
  let clear = 0;
  const named = ({ name }, i) => {
    const half = textWidth(name) / 2,
      at = Math.max(half, Math.min(x(i), width - half));
    if (!name || at - half < clear) return null;
    clear = at + half + 10;
    return centred(at, bottom + 13, name);
  };
  return canvas(
    width,
    height,
    axis,
    marks(x, y, step),
    slots.map((slot, i) => [
      named(slot, i),
      slot.parted &&
        line(x(i - 0.5), 22, x(i - 0.5), bottom, INK, {
          class: "parting",
          "stroke-dasharray": "3 4",
        }),
      slot.tip &&
        box(x(i) - reach, 22, x(i) + reach, bottom, "none", {
          class: "slot",
          "data-tip": slot.tip,
        }),
    ]),
  );
}

// A series is { colour, values }, with a value or null for each slot.
export function columnChart(width, chart) {
  const { series } = chart;
  return overSlots(
    width,
    chart,
    series.flatMap((one) => one.values),
    (x, y, step) => {
      const wide = Math.min(WIDEST_COLUMN, Math.max(2, (0.8 * step) / series.length));
      return series.map(({ colour, values }, k) =>
        values.map((value, i) => {
          const start = x(i) + wide * (k - series.length / 2);
          return (
            Number.isFinite(value) &&
            box(start, y(0), start + wide, y(value), colour, { class: "bar" })
          );
        }),
      );
    },
  );
}

// A series may also have `intervals`, as [low, high] for each slot. No line crosses a parting.
export function lineChart(width, chart) {
  const { series, slots } = chart,
    known = Number.isFinite;
  const values = series.flatMap((one) => [...one.values, ...(one.intervals ?? []).flat()]);
  return overSlots(width, chart, values, (x, y) =>
    series.map(({ colour, values, intervals }) =>
      values.map(
        (value, i) =>
          known(value) && [
            known(intervals?.[i][0]) &&
              box(x(i) - 4, y(intervals[i][0]), x(i) + 4, y(intervals[i][1]), colour, {
                class: "interval",
                opacity: 0.22,
                rx: 4,
              }),
            known(values[i - 1]) &&
              !slots[i].parted &&
              line(x(i - 1), y(values[i - 1]), x(i), y(value), colour, {
                class: "join",
                "stroke-width": 2,
              }),
            shape("circle", { cx: x(i), cy: y(value), r: 3.5, fill: colour }),
          ],
      ),
    ),
  );
}

function fitted(text, width) {
  let kept = text;
  while (kept.length > 2 && textWidth(kept) > width) kept = `${kept.slice(0, -2)}…`;
  return kept;
}

// A row is { name, value, text, colour, tip }, and may have a value to be held `beside` its own.
export function barChart(width, rows) {
  const values = rows.flatMap((row) => [row.value, row.beside ?? 0]);
  if (!values.some(Boolean)) return null;
  const widest = (key) => Math.max(...rows.map((row) => textWidth(row[key])));
  const left = Math.min(widest("name"), 0.42 * width) + 12,
    right = width - widest("text") - 12;
  const low = Math.min(0, ...values),
    x = scale([low, Math.max(low + 1e-9, 0, ...values)], [left, right]);
  const height = BAR_ROW * rows.length;
  return canvas(
    width,
    height,
    line(x(0), 0, x(0), height, GREY),
    rows.map((row, i) => {
      const y = BAR_ROW * (i + 0.5);
      return shape(
        "g",
        { class: "row", "data-tip": row.tip },
        label(0, y, fitted(row.name, left - 12), { fill: INK }),
        box(x(0), y - 6, x(row.value), y + 6, row.colour, { class: "bar" }),
        Number.isFinite(row.beside) &&
          shape("circle", { cx: x(row.beside), cy: y, r: 3.5, fill: AMBER, stroke: INK }),
        label(width, y, row.text, { "text-anchor": "end" }),
        box(0, y - BAR_ROW / 2, width, y + BAR_ROW / 2, "none", { class: "slot" }),
      );
    }),
  );
}
