// The bar at the top, and the keyboard.

import { closeStrip } from "./assistant.js";
import { button, byId, dialog, h, icon, iconButton, menu, refill } from "./dom.js";
import { add, duplicate, group, nudge, remove, restack, toggleLock, ungroup } from "./edits.js";
import { exportAs, pickDesign, pickPicture, save } from "./files.js";
import { isBackdrop, isPlaced, rounded } from "./geometry.js";
import { typeInto } from "./gestures.js";
import { fit, zoom } from "./stage.js";
import { commitEdits, page, redo, selected, set, state, undo, watch } from "./store.js";

const FORMATS = { svg: "SVG", pptx: "PowerPoint", json: "JSON", jsonl: "JSON Lines", png: "PNG", pdf: "PDF", zip: "JSON with its pictures" };
const MOD = navigator.platform.startsWith("Mac") ? "Cmd" : "Ctrl";
const side = () => Math.min(page().width, page().height);

function addText() {
  const like = page().elements.findLast((element) => element.type === "text" && element.font && !element.parent) ?? {};
  const size = rounded(side() / 18, page());
  const element = add("text", { type: "text", text: "Your text", font: like.font ?? "Montserrat", font_size: size, color: like.color }, [size * 9, size * 1.3]);
  setTimeout(() => typeInto(element));
}

const addBox = () => add("rectangle", { type: "shape", color: "#6a55f0" }, [side() / 3, side() / 4]);
const addEllipse = () => add("ellipse", { type: "shape", color: "#ffc46b", drawing: { form: "ellipse" } }, [side() / 4, side() / 4]);
const turnPage = (by) => state.design.pages[state.index + by] && set({ index: state.index + by, selection: [] });
const selectAll = () => set({ selection: page().elements.filter((e) => isPlaced(e) && !e.locked && !e.parent && !isBackdrop(e, page())).map(({ id }) => id) });

const SHORTCUTS = [
  ["Undo", `${MOD}+Z`, undo],
  ["Redo", `${MOD}+Shift+Z`, redo],
  ["Save", `${MOD}+S`, save],
  ["Open", `${MOD}+O`, pickDesign],
  ["Select all", `${MOD}+A`, selectAll],
  ["Deselect", "Escape", () => (state.strip ? closeStrip() : set({ selection: [] }))],
  ["Edit the text", "Enter", () => selected().length === 1 && typeInto(selected()[0])],
  ["Duplicate", `${MOD}+D`, duplicate],
  ["Delete", "Delete", remove],
  ["Group", `${MOD}+G`, group],
  ["Ungroup", `${MOD}+Shift+G`, ungroup],
  ["Lock or unlock", "L", () => toggleLock()],
  ["Bring to front", "]", () => restack(true)],
  ["Send to back", "[", () => restack(false)],
  ["Add text", "T", addText],
  ["Add a rectangle", "R", addBox],
  ["Add an ellipse", "O", addEllipse],
  ["Zoom in", "+", () => zoom(1.25)],
  ["Zoom out", "-", () => zoom(0.8)],
  ["Zoom to fit", "0", fit],
  ["Next page", "PageDown", () => turnPage(1)],
  ["Previous page", "PageUp", () => turnPage(-1)],
  ["Shortcuts", "?", help],
  ["Nudge, or by ten", "Arrows, Shift"],
  ["Move without snapping", "Alt+drag"],
  ["Move in a line", "Shift+drag"],
  ["Pan", "Space+drag, wheel"],
  ["Select within a group", `${MOD}+click`],
];
const ALIASES = { Backspace: "Delete", "=": "+", [`${MOD}+Y`]: `${MOD}+Shift+Z`, [`${MOD}+=`]: "+", [`${MOD}+-`]: "-", [`${MOD}+0`]: "0" };
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

function help() {
  dialog("Shortcuts", h("div", { class: "columns" }, SHORTCUTS.map(([name, keys]) => h("p", {}, h("span", { class: "grow" }, name), h("kbd", {}, keys)))));
}

addEventListener("keydown", (event) => {
  if (!state.design || event.altKey) return;
  const key = event.key.length === 1 ? event.key.toUpperCase() : event.key;
  const chord = event.ctrlKey || event.metaKey ? `${MOD}+${event.shiftKey ? "Shift+" : ""}${key}` : key;
  if (event.target.closest("input, textarea, select")) {
    if (chord !== `${MOD}+S`) return;
    event.target.blur(); // What was typed is then part of what is saved.
  }
  if (event.target.closest("button") && (key === "Enter" || key === " ")) return;
  const action = SHORTCUTS.find(([, keys]) => keys === (ALIASES[chord] ?? chord))?.[2];
  if (key === " ") byId("stage").classList.add("panning");
  else if (key in ARROWS) nudge(...ARROWS[key].map((step) => step * (event.shiftKey ? 10 : 1)));
  else if (action) action();
  else return;
  event.preventDefault();
});
for (const name of ["keyup", "blur"]) addEventListener(name, () => byId("stage").classList.remove("panning"));

byId("overlay").addEventListener("contextmenu", (event) => {
  event.preventDefault();
  const names = state.selection.length ? ["Duplicate", "Delete", "Group", "Ungroup", "Lock or unlock", "Bring to front", "Send to back"] : ["Select all", "Add text", "Zoom to fit"];
  const items = SHORTCUTS.filter(([name]) => names.includes(name)).map(([name, keys, action]) => [name, action, keys]);
  // Some systems fire this while the button is still down, and its release would close the menu.
  if (event.buttons) addEventListener("pointerup", () => setTimeout(menu, 0, event, items), { once: true });
  else menu(event, items);
});

function exportMenu(event) {
  const { format: own, pages } = state.design;
  const formats = new Set([own, "png", pages.length > 1 ? "jsonl" : "json", "svg", "pdf", "pptx", "zip"]);
  const hint = (format) => (format === own ? "same as the file" : pages.length > 1 && ["png", "svg"].includes(format) ? "this page" : `.${format}`);
  menu(event.currentTarget, [...formats].map((format) => [FORMATS[format], () => exportAs(format), hint(format)]));
}

const fileMenu = (event) =>
  menu(event.currentTarget, [
    ["New, examples and recent", () => (location.hash = "#home")],
    ["Open…", pickDesign, `${MOD}+O`],
    ["Go back to the file as it was opened", () => commitEdits({ pages: {}, templates: null })],
  ]);

function render() {
  const { design, edits, saved, stored } = state;
  const status = !stored ? "Kept in this browser only" : edits === saved ? "" : design.onDisk ? "Draft kept, not yet saved" : "Draft kept";
  const tool = (symbol, label, action) => button(label, action, {}, symbol);
  document.title = `${design.name} – Layloom`;
  refill(
    byId("toolbar"),
    h(
      "div",
      { class: "row" },
      button([h("img", { src: "static/icon.svg", alt: "", width: 24 }), "File", icon("down")], fileMenu, { "aria-haspopup": "menu", style: "padding-left: 4px" }),
      h("h1", { class: "clip" }, design.name),
      h("span", { class: "quiet clip", role: "status" }, status),
    ),
    h(
      "div",
      { class: "row tools" },
      tool("text", "Text", addText),
      tool("shape", "Rectangle", addBox),
      tool("ellipse", "Ellipse", addEllipse),
      button("Image", () => pickPicture(), {}, "image"),
      h("span", { class: "rule" }),
      iconButton("undo", "Undo", undo, { disabled: !state.past.length }),
      iconButton("redo", "Redo", redo, { disabled: !state.future.length }),
    ),
    h(
      "div",
      { class: "row" },
      iconButton("help", "Shortcuts", help),
      button(["Export", icon("down")], exportMenu, { class: design.onDisk ? "soft" : "primary", "aria-haspopup": "menu" }),
      design.onDisk && button("Save", save, { class: "primary", title: `Write ${design.name}` }),
    ),
  );
}

watch(["design", "edits", "saved", "stored", "past"], render);
