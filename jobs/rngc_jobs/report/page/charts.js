// The look that all charts share.

// Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
const PALETTE = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00"];
const [BLUE, RED] = PALETTE;
const INK = "#1b2733", GREY = "#8d99a5", GRID = "#edf0f3";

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

// Labels for points in order of importance, each on a side where it covers no other label.
// A point is { x, y, text, radius }; `pixel` gives its place on the screen.
function labels(points, pixel, [width, height], most) {
  const taken = [], placed = [];
  for (const point of points) {
    const [x, y] = pixel(point), wide = point.text.length * 4.2 + 3, radius = point.radius;
    const free = ([dx, dy]) =>
      x + dx > wide && x + dx < width - wide && y + dy > 7 && y + dy < height - 7 &&
      taken.every(([tx, ty, tw]) => Math.abs(tx - x - dx) > tw + wide || Math.abs(ty - y - dy) > 15);
    const sides = [[0, radius + 8], [radius + wide, 0], [-radius - wide, 0], [0, -radius - 8]];
    const side = sides.find(free);
    if (!side || placed.length >= most) continue;
    taken.push([x + side[0], y + side[1], wide], [x, y, radius - 4]);
    placed.push({
      x: point.x, y: point.y, xshift: side[0], yshift: side[1], showarrow: false,
      text: point.bold ? `<b>${plain(point.text)}</b>` : plain(point.text),
      font: { size: 12, shadow: "0 0 2px white, 0 0 2px white, 0 0 3px white, 0 0 3px white" },
    });
  }
  return placed;
}
