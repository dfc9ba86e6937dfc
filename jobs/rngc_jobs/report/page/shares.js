// The three parts of lateness, as one bar.

import { BLUE, ORANGE, SKY, box, canvas } from "axes";
import { showFigure } from "figure";
import { whyNull } from "why";
import { count, percent } from "words";

const PARTS = [
  ["carried_minutes", "came with the aircraft", ORANGE],
  ["ground_minutes", "arose before leaving the origin", BLUE],
  ["air_minutes", "arose en route", SKY],
];
const HEIGHT = 14;

export function showShares(view, id, title, row, note) {
  const share = (key) => row[key] / row.delay_minutes;
  showFigure(view, id, {
    title,
    note,
    keepsNote: Boolean(note),
    empty:
      PARTS.map(([key]) => whyNull(view, [row], key)).find(Boolean) ||
      (!row.delay_minutes && "No flight arrived late."),
    legend: PARTS.map(([key, text, colour]) => [`${percent(share(key))} ${text}`, colour]),
    draw(width) {
      let end = 0;
      return canvas(
        width,
        HEIGHT,
        PARTS.map(([key, text, colour]) =>
          box(end, 0, (end += width * share(key)), HEIGHT, colour, {
            stroke: "white",
            rx: 3,
            "data-tip": `${count(row[key], "minute")} ${text}`,
          }),
        ),
      );
    },
  });
}
