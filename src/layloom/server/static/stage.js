// The canvas: which picture it shows, and where.

import { button, byId, iconButton, refill } from "./dom.js";
import { Picture, pictures } from "./picture.js";
import { Problem, latest } from "./server.js";
import { job, page, set, state, undo, watch } from "./store.js";

const [stage, paper] = [byId("stage"), byId("paper")];
const PADDING = 36;

export const picture = new Picture(paper);
export const view = { scale: 1, x: 0, y: 0, fits: true, busy: false }; // `busy` while a gesture or typing holds the picture.

export const toScreen = ([x, y]) => [view.x + x * view.scale, view.y + y * view.scale];

export function toCanvas(event) {
  const { left, top } = stage.getBoundingClientRect();
  return [(event.clientX - left - view.x) / view.scale, (event.clientY - top - view.y) / view.scale];
}

const inView = () => state.preview?.page ?? page();
const fitting = ({ width, height }) =>
  Math.max(Math.min((stage.clientWidth - 2 * PADDING) / width, (stage.clientHeight - 2 * PADDING) / height), 1e-9);

function arrange() {
  if (!state.design) return;
  const { width, height } = inView();
  if (view.fits) {
    view.scale = fitting(inView());
    view.x = Math.round((stage.clientWidth - width * view.scale) / 2);
    view.y = Math.round((stage.clientHeight - height * view.scale) / 2);
  }
  paper.style.cssText = `width: ${width * view.scale}px; height: ${height * view.scale}px; translate: ${view.x}px ${view.y}px`;
  refill(
    byId("zoom"),
    iconButton("minus", "Zoom out", () => zoom(0.8)),
    button(`${Math.round(100 * view.scale)}%`, fit, { "aria-label": "Zoom to fit", title: "Zoom to fit" }),
    iconButton("plus", "Zoom in", () => zoom(1.25)),
  );
  set({ view: { ...view } });
}

export function fit() {
  view.fits = true;
  arrange();
}

export function pan(dx, dy) {
  Object.assign(view, { x: view.x + dx, y: view.y + dy, fits: false });
  arrange();
}

export function zoom(factor, [x, y] = [stage.clientWidth / 2, stage.clientHeight / 2]) {
  const whole = fitting(inView());
  const by = Math.min(Math.max(view.scale * factor, whole / 4), whole * 32) / view.scale;
  view.scale *= by;
  pan((x - view.x) * (1 - by), (y - view.y) * (1 - by));
}

const draw = latest(async () => {
  const wanted = page();
  if (!wanted || pictures.has(wanted)) return;
  try {
    pictures.set(wanted, { ...(await job("draw", { page: wanted })), page: wanted });
  } catch (error) {
    if (error instanceof Problem && error.status === 400 && wanted === page()) undo(); // The edit made no valid page.
    throw error;
  }
  refresh();
});

/** Show the page, or the alternative that is being previewed. */
export async function refresh() {
  if (!state.design || view.busy) return;
  const wanted = inView();
  if (pictures.has(wanted)) {
    await picture.show(pictures.get(wanted), () => !view.busy && wanted === inView());
    if (view.busy || wanted !== inView()) return;
    set({ drawn: wanted });
  } else if (!state.solving) draw();
  picture.follow(wanted);
}

watch(["index", "design"], () => {
  picture.clear();
  fit();
});
watch(["page", "preview", "solving", "stored"], () => {
  arrange();
  refresh();
});
new ResizeObserver(arrange).observe(stage);

stage.addEventListener(
  "wheel",
  (event) => {
    event.preventDefault();
    if (event.ctrlKey || event.metaKey) zoom(2 ** (-Math.min(Math.max(event.deltaY, -30), 30) / 100), toScreen(toCanvas(event)));
    else pan(-event.deltaX, -event.deltaY);
  },
  { passive: false },
);
