// The layers of the map, as one camera sees them: land, arrows, dots and labels.

import { GREY, box, canvas, centred } from "axes";
import { shape } from "dom";
import { dotMarks, keptApart, labelMarks } from "dots";
import { toPixel } from "projection";

const PIXELS_PER_LABEL = 9000;
const BEND = 0.13; // of an arrow's length, so that a link and its reverse lie apart

// A scene is what `project` gives, with `airports` and `arrows` that each have a `share` of the
// largest, a `colour` and a `tip`. Only airports that are `lit` get labels.
export function drawScene(scene, camera, size) {
  const pixel = toPixel(camera, size),
    scale = Math.min(1, 0.3 + size[0] / 1100);
  const dots = keptApart(
    scene.airports.map((airport) => {
      const [x, y] = pixel(scene.points.get(airport.airport));
      return { ...airport, x, y, radius: scale * (2.4 + 12 * Math.sqrt(airport.share)) };
    }),
  );
  const byCode = new Map(dots.map((dot) => [dot.airport, dot]));
  const lit = dots.filter((dot) => dot.lit).sort((a, b) => b.picked - a.picked);
  return canvas(
    ...size,
    box(0, 0, ...size, scene.land ? "#e4edf4" : "#f7f9fb"),
    scene.land && land(scene.land, pixel),
    scene.box && unknownArea(scene.box.map(pixel)),
    dotMarks(dots.filter((dot) => !dot.lit)),
    scene.arrows
      .toReversed()
      .map((one) => arrow(one, byCode.get(one.source), byCode.get(one.target), scale)),
    dotMarks(lit),
    labelMarks(lit, dots, size, Math.max(22, (size[0] * size[1]) / PIXELS_PER_LABEL)),
  );
}

function land(path, pixel) {
  const [x, y] = pixel([0, 0]),
    unit = pixel([1, 0])[0] - x;
  return shape("path", {
    class: "land",
    d: path,
    transform: `matrix(${unit} 0 0 ${-unit} ${x} ${y})`,
    fill: "#fcfcfa",
    stroke: "#c8d1d9",
    "stroke-width": 0.8 / unit,
    "stroke-linejoin": "round",
  });
}

const unknownArea = ([[left, bottom], [right, top]]) => [
  box(left, top, right, bottom, "white", { stroke: GREY, rx: 6 }),
  centred((left + right) / 2, top - 9, "Position unknown"),
];

function arrow({ source, target, share, colour, tip, dashed }, from, to, scale) {
  const width = scale * (0.8 + 4.2 * share),
    head = 4 * scale + 1.5 * width;
  const dx = to.x - from.x,
    dy = to.y - from.y;
  const bend = [from.x + dx / 2 + BEND * dy, from.y + dy / 2 - BEND * dx];
  const angle = Math.atan2(to.y - bend[1], to.x - bend[0]),
    cos = Math.cos(angle),
    sin = Math.sin(angle);
  // A point `back` pixels before the target's rim, and `aside` pixels off the arrow's line.
  const before = (back, aside = 0) => [
    to.x - (to.radius + back) * cos - aside * sin,
    to.y - (to.radius + back) * sin + aside * cos,
  ];
  return shape(
    "g",
    {
      class: "arrow",
      "data-tip": tip,
      "data-route": `${source} ${target}`,
      opacity: 0.33 + 0.5 * share,
    },
    shape("path", {
      d: `M${[from.x, from.y]}Q${bend} ${before(head)}`,
      fill: "none",
      stroke: colour,
      "stroke-width": width,
      "stroke-dasharray": dashed ? "5 3" : null,
    }),
    shape("path", {
      d: `M${before(0)}L${before(head, head / 2)}L${before(head, -head / 2)}Z`,
      fill: colour,
    }),
  );
}
