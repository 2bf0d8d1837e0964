// The Design tab: the selection's fields. Each can be typed, or opened for the model to suggest.

import { askField } from "./assistant.js";
import { button, empty, h, icon, iconButton, select } from "./dom.js";
import { changed, duplicate, group, movers, place, remove, restack, setFields, shifted, toggleLock, ungroup } from "./edits.js";
import { pickPicture, pickUploads, unshelve } from "./files.js";
import { isPicture, isPlaced, isText } from "./geometry.js";
import { capitalised, nameOf, typeOf } from "./names.js";
import { pictures } from "./picture.js";
import { commit, has, page, selected, set, state } from "./store.js";

const WEIGHTS = [[300, "Light"], [400, "Regular"], [500, "Medium"], [600, "Semibold"], [700, "Bold"], [900, "Black"]];
const section = (title, ...content) => h("section", {}, h("h2", {}, title), content);
const pair = (...fields) => h("div", { class: "pair" }, fields);

function numeric(label, value, change, limits = {}) {
  const onchange = ({ target }) => target.value !== "" && target.reportValidity() && change(target.valueAsNumber);
  const shown = typeof value === "number" ? +value.toFixed(2) : null;
  return h("input", { type: "number", step: "any", min: -1e9, max: 1e9, "aria-label": label, value: shown, placeholder: "–", onchange, ...limits });
}

function hexOf(color) {
  const context = new OffscreenCanvas(1, 1).getContext("2d");
  context.fillStyle = color ?? "#000";
  return context.fillStyle.startsWith("#") ? context.fillStyle : "#000000";
}

/** Fields for some elements. One shows a value only where they all share it. */
function fieldsOf(elements) {
  const ids = elements.map(({ id }) => id);
  const free = elements.filter((element) => !element.locked).map(({ id }) => id);
  const valueOf = (read) => (elements.every((element) => read(element) === read(elements[0])) ? read(elements[0]) : undefined);
  const common = (key) => valueOf((element) => element[key]);
  const write = (key) => (value) => setFields({ [key]: value }, ids);
  const field = (short, label, key, ...controls) =>
    h(
      "div",
      { class: "field" },
      h("label", {}, short && h("span", {}, short), controls),
      key != null && iconButton("spark", `Suggest ${label.toLowerCase()}`, () => askField(label, key, free), { disabled: !free.length }),
    );
  const choice = (short, label, key, options, cast = String) => {
    const value = common(key) ?? "";
    const own = options.some((option) => [option].flat()[0] === value) ? [] : [[value, value || (short ? "–" : label)]];
    return field(short, label, key, select(label, [...own, ...options], value, (next) => write(key)(next ? cast(next) : undefined)));
  };
  const number = (short, label, key, limits) => field(short, label, key, numeric(label, common(key), write(key), limits));
  return { ids, free, valueOf, common, write, field, choice, number };
}

function geometry(elements) {
  const { free, valueOf, field, common, write } = fieldsOf(elements);
  const change = (part) => (value) => {
    let next = page();
    for (const element of elements.filter(({ id }) => free.includes(id))) {
      const by = [0, 0].with(part % 2, value - element.box?.[part]);
      if (part < 2 && isPlaced(element)) next = shifted(next, movers([element.id]), by);
      else next = changed(next, [element.id], ({ box }) => ({ box: (box ?? Array(4).fill(null)).with(part, value) }));
    }
    place(next, part < 2 ? movers(free) : movers(free).filter((id) => free.includes(id)));
  };
  const parts = ["X", "Y", "Width", "Height"].map((label, part) => {
    const limits = { disabled: !free.length, ...(part > 1 && { min: 0 }) };
    return field(label[0], label, part, numeric(label, valueOf((element) => element.box?.[part]), change(part), limits));
  });
  const opacity = numeric("Opacity", 100 * valueOf((element) => element.opacity ?? 1) || null, (value) => write("opacity")(value / 100), { min: 0, max: 100 });
  const angle = numeric("Rotation", common("rotation") ?? 0, write("rotation"), { disabled: !free.length });
  return section("Place and size", pair(parts, field("Angle", "Rotation", null, angle), field("Opacity", "Opacity", "opacity", opacity)));
}

function typography(texts) {
  const { common, write, field, choice, number } = fieldsOf(texts);
  const copy = h("textarea", { "aria-label": "Text", dir: "auto", onchange: (event) => write("text")(event.target.value) }, common("text") ?? "");
  return section(
    "Text",
    texts.length === 1 && field(null, "Copy", "text", copy),
    choice("Font", "Font", "font", state.home.fonts),
    pair(
      number("Size", "Font size", "font_size", { min: 0.001 }),
      choice(null, "Font weight", "font_weight", WEIGHTS, Number),
      number("Leading", "Line height", "line_height", { min: 0.1 }),
      choice(null, "Alignment", "align", [["left", "Left"], ["center", "Centre"], ["right", "Right"], ["justify", "Justify"]]),
    ),
  );
}

function colour(elements) {
  const { common, write, field } = fieldsOf(elements);
  const typed = ({ target }) => {
    const value = target.value.trim().replace(/^([0-9a-f]{3}|[0-9a-f]{6})$/i, "#$1");
    target.setCustomValidity(CSS.supports("color", value) ? "" : "Type a colour, such as #ff8800 or teal.");
    if (target.reportValidity()) write("color")(value);
  };
  const well = h("input", { type: "color", "aria-label": "Pick a colour", value: hexOf(common("color")), onchange: typed });
  return section("Colour", field(null, "Colour", "color", well, h("input", { "aria-label": "Colour", value: common("color"), placeholder: "–", onchange: typed })));
}

/** What only the parts of an app screen have. */
function behaviour(element) {
  const { common, write, field } = fieldsOf([element]);
  const word = (label, key) => field(label, label, key, h("input", { "aria-label": label, value: common(key), placeholder: "–", onchange: ({ target }) => write(key)(target.value || undefined) }));
  const clickable = select("Clickable", [["", "–"], ["true", "Yes"], ["false", "No"]], String(element.clickable ?? ""), (value) => write("clickable")(value ? value === "true" : undefined));
  return section("Behaviour", field("Clickable", "Clickable", "clickable", clickable), element.type === "icon" && word("Icon", "icon"), element.type === "text_button" && word("Role", "button_role"));
}

function source(element) {
  const replace = button(h("span", { class: "clip" }, element.image?.split("/").at(-1) ?? "Choose a file…"), () => pickPicture(element.id), { class: "grow", title: "Replace the picture", "aria-label": "Replace the picture" }, "upload");
  const { field, write } = fieldsOf([element]);
  const alt = h("input", { "aria-label": "Alt text", value: element.alt, placeholder: "What it shows", onchange: ({ target }) => write("alt")(target.value || undefined) });
  return section("Picture", field(null, "Picture", "image", replace), field("Alt text", "Alt text", null, alt));
}

/** The folders that the server was given, and the uploads. Fonts stay, as open designs were measured by them. */
function shelf(name, title, hint, ...more) {
  const [folders, files] = [state.home.named[name], state.home.uploads[name]];
  const row = (symbol, label, control) => h("li", { class: "row" }, icon(symbol), h("span", { class: "grow clip" }, label), control);
  const upload = (file) => row("file", file, name !== "fonts" && iconButton("close", `Remove ${file}`, () => unshelve(name, file)));
  const sources = [["", `Choose from the folder ${folders[0]}`], ["uploads", "Choose from the uploads"]];
  return h(
    "section",
    { class: "shelf" },
    h("div", { class: "row" }, h("h2", { class: "grow" }, title), iconButton("plus", `Add to ${title.toLowerCase()}`, () => pickUploads(name))),
    has(name) ? h("ul", {}, folders.map((folder) => row("folder", folder)), files.map(upload)) : h("p", { class: "quiet" }, hint),
    name === "assets" && folders.length > 0 && files.length > 0 && select("Source of pictures and copy", sources, state.uploads ? "uploads" : "", (value) => set({ uploads: Boolean(value) })),
    more,
  );
}

function canvasPanel() {
  const own = page();
  const side = (label, key) => h("div", { class: "field" }, h("label", {}, h("span", {}, label), numeric(`Canvas ${key}`, own[key], (value) => commit({ ...own, [key]: value }), { min: 1, disabled: state.design.format === "pptx" })));
  const standIns = Object.entries(pictures.get(own)?.standIns ?? {});
  const missing = standIns.map(([name, other]) => h("p", { class: "warning" }, `${name} is missing, and is shown in ${other}.`));
  return [
    section("Canvas", pair(side("Width", "width"), side("Height", "height"))),
    shelf("assets", "Your pictures and copy", "Picture and Copy choose from these: photos, and .txt files with a line for each phrase."),
    shelf("like", "Your examples", "Add designs of your own, and suggestions will follow them."),
    shelf("fonts", "Your fonts", "Add TrueType or OpenType files.", missing),
    state.design.notes.length > 0 && section("About this file", state.design.notes.map((note) => h("p", { class: "quiet" }, capitalised(note)))),
    empty("spark", "Select something to edit it. The spark beside any field asks for alternatives."),
  ];
}

export function designPanel() {
  const elements = selected();
  if (!elements.length) return canvasPanel();
  const [texts, isLocked] = [elements.filter(isText), elements.every((element) => element.locked)];
  const painted = elements.filter((element) => !isPicture(element) && element.type !== "group");
  const isGroup = elements.length === 1 && elements[0].type === "group";
  const title = elements.length > 1 ? `${elements.length} elements` : nameOf(elements[0].id);
  return [
    h(
      "section",
      {},
      h("div", { class: "row" }, h("h2", { class: "grow clip" }, title), h("span", { class: "quiet" }, elements.length === 1 && typeOf(elements[0]))),
      h(
        "div",
        { class: "segments" },
        iconButton(isLocked ? "lock" : "unlock", isLocked ? "Unlock" : "Lock", () => toggleLock(), { "aria-pressed": isLocked }),
        iconButton("group", isGroup ? "Ungroup" : "Group", isGroup ? ungroup : group, { disabled: !isGroup && elements.length < 2 }),
        iconButton("front", "Bring to front", () => restack(true)),
        iconButton("back", "Send to back", () => restack(false)),
        iconButton("copy", "Duplicate", duplicate),
        iconButton("trash", "Delete", remove),
      ),
    ),
    geometry(elements),
    texts.length > 0 && typography(texts),
    painted.length > 0 && colour(painted),
    elements.length === 1 && isPicture(elements[0]) && source(elements[0]),
    elements.length === 1 && page().domain === "ui" && behaviour(elements[0]),
  ];
}
