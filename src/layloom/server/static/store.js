// The editor's state. Documents are never changed in place, so history is a list of them and identity means equality.

import { request } from "./server.js";

export const state = {
  home: null, // What the server offers: examples, models, fonts and presets.
  design: null, // The open file, with its pages as they were read.
  edits: { pages: {}, templates: null }, // What differs from those.
  saved: null, // The edits that the file on disk has.
  past: [],
  future: [],
  index: 0,
  selection: [],
  hover: null, // An id, or a matrix cell's two.
  tab: "Design",
  model: "default",
  follow: true, // The person's own examples, if there are any.
  uploads: false, // Whether uploaded pictures and copy stand in for the server's folder.
  strip: null, // The alternatives on offer.
  preview: null, // The one that the canvas shows in place of the page.
  findings: null, // These four belong to one version of the page.
  similar: null,
  graph: null,
  conflict: null,
  stored: true, // Whether the server has every edit.
  solving: null, // The version of the page whose relations are being solved, and which need not be drawn.
  drawn: null, // The version that the canvas shows.
  view: null, // Where the canvas is on the screen.
};

const watchers = [];
const changed = new Set();

/** Call `render` after any of these keys changes. `page` stands for the page in view. */
export const watch = (keys, render) => watchers.push({ keys, render });

const painted = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
const SOLVING_FRAMES = 6;

/** As `watch`, for the panels: they render once the canvas has painted, and wait a moment for a relation's result. */
export function watchLater(keys, render) {
  let isDue = false;
  watch(keys, async () => {
    if (isDue) return;
    isDue = true;
    for (let frame = 0; state.solving && frame < SOLVING_FRAMES; frame++) await painted();
    await painted();
    isDue = false;
    if (state.design) render();
  });
}

export const page = () => state.edits.pages[state.index] ?? state.design?.pages[state.index];
export const selected = () => page().elements.filter((element) => state.selection.includes(element.id));
export const find = (id) => page().elements.find((element) => element.id === id);
export const has = (shelf) => state.home.uploads[shelf].length + state.home.named[shelf].length > 0;
export const job = (name, body, options) => request("POST", `designs/${state.design.key}/${name}`, body, options);

export function set(values) {
  const before = page();
  if (!changed.size) queueMicrotask(notify);
  for (const [key, value] of Object.entries(values)) {
    if (state[key] !== value) changed.add(key);
    state[key] = value;
  }
  if (page() === before || !state.design) return;
  changed.add("page");
  const selection = state.selection.every(find) ? state.selection : state.selection.filter(find);
  set({ selection, preview: null, strip: values.strip ?? null, conflict: null });
}

function notify() {
  const keys = new Set(changed);
  changed.clear();
  if (!state.design) return;
  for (const watcher of watchers) if (watcher.keys.some((key) => keys.has(key))) watcher.render();
}

const HISTORY = 200;
const moment = () => ({ edits: state.edits, index: state.index, selection: state.selection });

/** One step for undo. With `amend` it joins the last step. */
export function commitEdits(edits, { amend = false, ...rest } = {}) {
  set({ ...rest, edits, past: amend ? state.past : [...state.past.slice(-HISTORY), moment()], future: [] });
}

export const commit = (next, options) =>
  commitEdits({ ...state.edits, pages: { ...state.edits.pages, [state.index]: next } }, options);

export function undo() {
  if (state.past.length) set({ ...state.past.at(-1), past: state.past.slice(0, -1), future: [...state.future, moment()] });
}

export function redo() {
  if (state.future.length) set({ ...state.future.at(-1), future: state.future.slice(0, -1), past: [...state.past, moment()] });
}
