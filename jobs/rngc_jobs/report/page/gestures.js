// Dragging, pinching, the wheel and the keys, as moves of a map.

const DRAG_PIXELS = 5; // A hand that moves less than this means a click.
const KEY_PIXELS = 60,
  WHEEL_REST_MILLISECONDS = 200;
export const ZOOM_STEP = 1.6;

const KEYS = {
  ArrowLeft: [1, 0, 1],
  ArrowRight: [-1, 0, 1],
  ArrowUp: [0, 1, 1],
  ArrowDown: [0, -1, 1],
  "+": [0, 0, ZOOM_STEP],
  "=": [0, 0, ZOOM_STEP],
  "-": [0, 0, 1 / ZOOM_STEP],
};

// `move(from, to, zoom)` is called for each step with pixels of `area`, and `rest()` at the end.
// `click(event)` is called for a press that moved nothing.
export function watchGestures(area, { move, rest, click }) {
  const fingers = new Map();
  let dragged, moved, resting;
  const pixel = ({ clientX, clientY }) => {
    const { x, y } = area.getBoundingClientRect();
    return [clientX - x, clientY - y];
  };
  const grip = () => {
    const [a, b = a] = fingers.values();
    return {
      centre: [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2],
      spread: Math.hypot(a[0] - b[0], a[1] - b[1]) || 1,
    };
  };

  area.onpointerdown = (event) => {
    if (event.button) return;
    if (event.isPrimary) fingers.clear();
    moved &&= !event.isPrimary;
    dragged = !event.isPrimary;
    fingers.set(event.pointerId, pixel(event));
    area.setPointerCapture(event.pointerId); // A move redraws the very mark that was pressed.
  };
  area.onpointermove = (event) => {
    if (!fingers.has(event.pointerId)) return;
    const [x, y] = fingers.get(event.pointerId),
      now = pixel(event),
      before = grip();
    dragged ||= Math.hypot(now[0] - x, now[1] - y) > DRAG_PIXELS;
    if (!dragged) return;
    fingers.set(event.pointerId, now);
    if (event.pointerType === "touch" && fingers.size < 2) return;
    moved = true;
    move(before.centre, grip().centre, grip().spread / before.spread);
  };
  area.onpointerup = area.onpointercancel = (event) => {
    if (fingers.delete(event.pointerId) && moved && !fingers.size) rest();
  };
  area.onclick = (event) => dragged || click(event);

  // One finger scrolls the page, and only two move the map.
  area.addEventListener(
    "touchstart",
    (event) => event.touches.length > 1 && event.preventDefault(),
    {
      passive: false,
    },
  );

  // The plain wheel scrolls the page. A pinch on a touchpad arrives as the wheel with Ctrl.
  area.addEventListener(
    "wheel",
    (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      move(pixel(event), pixel(event), ZOOM_STEP ** Math.max(-1, Math.min(1, -event.deltaY / 50)));
      clearTimeout(resting);
      resting = setTimeout(rest, WHEEL_REST_MILLISECONDS);
    },
    { passive: false },
  );

  area.onkeydown = (event) => {
    if (!Object.hasOwn(KEYS, event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    const [dx, dy, zoom] = KEYS[event.key],
      centre = [area.clientWidth / 2, area.clientHeight / 2];
    move(centre, [centre[0] + dx * KEY_PIXELS, centre[1] + dy * KEY_PIXELS], zoom);
    rest();
  };
}
