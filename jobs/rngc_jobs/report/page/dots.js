// Airports as dots with labels, placed so that each can be seen and hit. A dot is
// { airport, x, y, radius, colour, tip }, and they come in order of importance.

import { INK, box, centred, textWidth } from "axes";
import { shape } from "dom";

const KEPT_APART = 80; // Moving the lesser dots as well would crowd a phone's map out of shape.
const NEVER_COVERED = 50; // Sparing more dots would leave no room for labels.
const LABEL_HEIGHT = 13;

// Two airports of one city would hide each other, so the lesser steps aside by the least it can.
export function keptApart(dots) {
  const placed = [];
  const inTheWay = (dot) =>
    placed.find(
      (other) =>
        Math.hypot(other.x - dot.x, other.y - dot.y) <
        Math.max(other.radius, dot.radius) + 0.7 * Math.min(other.radius, dot.radius),
    );
  for (const dot of dots.slice(0, KEPT_APART)) {
    const blocker = inTheWay(dot),
      away = blocker && Math.atan2(dot.y - blocker.y, dot.x - blocker.x);
    let spot = dot;
    for (let tries = 0; inTheWay(spot); tries++) {
      const distance = 1 + Math.floor(tries / 5),
        angle = away + [0, 0.6, -0.6, 1.2, -1.2][tries % 5];
      spot = {
        ...dot,
        x: dot.x + distance * Math.cos(angle),
        y: dot.y + distance * Math.sin(angle),
      };
    }
    placed.push(spot);
  }
  return [...placed, ...dots.slice(KEPT_APART)];
}

// The most important dot is drawn last, and so lies on top.
export const dotMarks = (dots) =>
  dots.toReversed().map(({ airport, x, y, radius, colour, tip, opacity }) =>
    shape("circle", {
      cx: x,
      cy: y,
      r: radius,
      fill: colour,
      "fill-opacity": opacity,
      stroke: "white",
      "stroke-width": 0.8,
      "data-airport": airport,
      "data-tip": tip,
    }),
  );

const overlap = (a, b) =>
  Math.abs(a.x - b.x) < a.wide + b.wide && Math.abs(a.y - b.y) < a.high + b.high;
const around = ({ x, y }, half) => ({ x, y, wide: half, high: half });

// Labels for the first `most` of the `wanted` dots that have room. Each takes the side where it
// is least crowded, and none hides another label or the centre of an important dot.
export function labelMarks(wanted, dots, [width, height], most) {
  const inside = ({ x, y, wide, high }) =>
    x > wide && x < width - wide && y > high && y < height - high;
  const visible = wanted.filter((dot) => inside(around(dot, 0)));
  const guarded = [...visible.slice(0, most), ...dots.slice(0, NEVER_COVERED)];
  const taken = guarded.map((dot) => around(dot, 0.4 * dot.radius));
  // A label that touches another dot could be taken for that dot's.
  const crowding = (area, own) =>
    dots
      .filter((dot) => dot !== own && overlap(area, around(dot, dot.radius + 3)))
      .reduce((sum, dot) => sum + dot.radius ** 3, 0);
  return visible.slice(0, most).map((dot) => {
    const wide = textWidth(dot.airport) * 0.54 + 1,
      high = LABEL_HEIGHT / 2;
    const sides = [
      [0, -1],
      [1, 0],
      [-1, 0],
      [0, 1],
      [0.75, -0.75],
      [-0.75, -0.75],
      [0.75, 0.75],
      [-0.75, 0.75],
    ];
    const [area] = sides
      .map(([dx, dy]) => ({
        x: dot.x + dx * (dot.radius + wide + 1),
        y: dot.y + dy * (dot.radius + high + 1),
        wide,
        high,
      }))
      .filter((side) => inside(side) && !taken.some((other) => overlap(side, other)))
      .sort((a, b) => crowding(a, dot) - crowding(b, dot));
    if (!area) return null;
    taken.push(area);
    return shape(
      "g",
      { class: "label", "data-airport": dot.airport, "data-tip": dot.tip },
      box(area.x - wide, area.y - high, area.x + wide, area.y + high, "none", {
        "pointer-events": "all",
      }),
      centred(area.x, area.y, dot.airport, {
        fill: INK,
        "font-weight": 600,
        "pointer-events": "none",
        stroke: "white",
        "stroke-width": 3,
        "stroke-linejoin": "round",
        "paint-order": "stroke",
      }),
    );
  });
}
