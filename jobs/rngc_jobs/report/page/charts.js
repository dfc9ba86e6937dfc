// The look that all charts share.

// Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
const PALETTE = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00"];
const [BLUE, RED] = PALETTE;
const INK = "#1b2733", GREY = "#8d99a5", GRID = "#edf0f3";

const TOUCH = matchMedia("(pointer: coarse)").matches; // There, a drag must scroll the page.
const isNarrow = () => innerWidth <= 640;

// Plotly reads a few HTML tags in labels, so text from the tables is escaped.
const plain = (text) => text.replace(/[&<>]/g, (letter) => `&#${letter.charCodeAt(0)};`);

const axis = (title, more) => ({
  title: { text: title, standoff: 8, font: { size: 12, color: "#566573" } },
  gridcolor: GRID, zerolinecolor: "#b9c3cc", automargin: true, fixedrange: true, ...more,
});

// Counts get no ticks between whole numbers.
const countAxis = (title, values) => {
  const most = Math.max(1, ...values.map(Math.abs));
  return axis(title, { rangemode: "tozero", tickformat: ",d", dtick: most < 6 ? 1 : undefined });
};

function draw(id, traces, layout, config) {
  return Plotly.react(id, traces, {
    font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: INK },
    margin: { l: 10, r: 14, t: 10, b: 10 },
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
    hoverlabel: { bgcolor: "white", font: { color: INK } },
    hovermode: "closest", showlegend: false, dragmode: false, ...layout,
  }, { responsive: true, displayModeBar: false, showTips: false, ...config });
}

// A click on a point whose custom data is a code picks that airport.
function onAirportClick(id, action) {
  byId(id).removeAllListeners("plotly_click");
  byId(id).on("plotly_click", ({ points }) => points[0].customdata && action(points[0].customdata));
}

// Labels for the first `most` points that have room, each on the side where it hides fewest dots.
// A point is { x, y, radius } with `text` if it wants a label, and a `weight` below 1 if hiding it
// matters less. `pixel` gives its place on the screen.
function labels(points, pixel, [width, height], most) {
  const dots = points.map((point) => [...pixel(point), point.radius, point.radius]);
  const overlap = (a, b) => Math.abs(a[0] - b[0]) < a[2] + b[2] && Math.abs(a[1] - b[1]) < a[3] + b[3];
  const inside = ([x, y, wide, high]) => x > wide && x < width - wide && y > high && y < height - high;
  const hides = (box) => dots.reduce((sum, dot, i) => sum + overlap(box, dot) * (points[i].weight ?? 1), 0);
  const taken = [], placed = [];
  points.forEach((point, i) => {
    if (!point.text || placed.length >= most) return;
    const [x, y, radius] = dots[i], wide = point.text.length * 4.4 + 1;
    if (!inside([x, y, 0, 0]) || (!point.bold && taken.some((box) => overlap(box, [x, y, 0, 0])))) return;
    const sides = [[0, radius + 7], [radius + wide + 1, 0], [-radius - wide - 1, 0], [0, -radius - 7]];
    const [best] = sides.map(([dx, dy]) => [x + dx, y + dy, wide, 6.5])
      .filter((box) => inside(box) && !taken.some((other) => overlap(box, other)))
      .map((box) => ({ box, hidden: hides(box) }))
      .sort((a, b) => a.hidden - b.hidden);
    if (!best || (best.hidden > 1.5 && !point.bold)) return;
    taken.push(best.box, dots[i]);
    placed.push({
      x: point.x, y: point.y, xshift: best.box[0] - x, yshift: best.box[1] - y, showarrow: false,
      text: point.bold ? `<b>${plain(point.text)}</b>` : plain(point.text),
      font: { size: 12, shadow: "0 0 2px white, 0 0 2px white, 0 0 3px white, 0 0 3px white" },
    });
  });
  return placed;
}
