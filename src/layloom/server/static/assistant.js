// Asking for alternatives, and the strip that offers them.

import { button, byId, dialog, h, icon, iconButton, refill, select, toast } from "./dom.js";
import { changed } from "./edits.js";
import { exportAs, pickUploads } from "./files.js";
import { family, isOpen, isPicture, isText } from "./geometry.js";
import { FINDINGS, capitalised, nameOf, typeOf } from "./names.js";
import { adopt, pictures, thumbnail } from "./picture.js";
import { Problem, latest } from "./server.js";
import { commit, commitEdits, find, has, job, page, set, state, watch, watchLater } from "./store.js";

const MODELS = { default: "FlexDM", asr: "ASR" };
let seed = 0;
let formats = ["instagram-post", "instagram-story", "facebook-post", "a4"];

/** Run `work` for the page as it is. A clash lights up, and a reply that comes after another edit is dropped. */
export async function attempt(work) {
  const asked = page();
  try {
    const result = await work();
    return asked === page() ? result : null;
  } catch (error) {
    if (!(error instanceof Problem && error.conflict)) throw error;
    if (asked === page()) set({ conflict: error.conflict });
    return null;
  }
}

const options = () => ({ model: state.model, follow: state.follow, uploads: state.uploads, seed: seed++ });
const isSame = (a, b) => JSON.stringify(a.elements) === JSON.stringify(b.elements);

/** `request` is for the server. `caption` may name what an alternative chose. Unless it `varies`, asking again gives the same. */
async function offer(title, request, { caption = () => null, varies = true } = {}) {
  const strip = { title, items: Array(request.job === "tidy" ? 1 : 4).fill(null) };
  set({ strip, preview: null });
  try {
    const reply = await attempt(() => job("ask", { page: page(), ...request, ...options() }));
    if (!reply || state.strip !== strip) return;
    for (const note of reply.notes) toast(capitalised(note));
    const results = reply.results.filter((shown) => !isSame(shown.page, page()));
    if (!results.length) return toast(request.job === "tidy" ? "It is already tidy." : "There is nothing to suggest but what you have. A lock or a relation may be holding it.");
    const items = results.map((shown, rank) => ({ shown, label: caption(adopt(shown)) ?? (request.job === "tidy" ? "Tidied" : `Option ${rank + 1}`), accept: () => commit(shown.page) }));
    set({ strip: { title, items, more: varies && (() => offer(title, request, { caption })) } });
  } finally {
    if (state.strip === strip) set({ strip: null });
  }
}

const scope = () => family(state.selection, page()).map(({ id }) => id);
const captionOf = (field, ids) => (result) => {
  const values = result.elements.filter(({ id }) => ids.includes(id)).map((element) => (field === "image" ? element.image?.split("/").at(-1) : element[field]));
  return [...new Set(values)].filter((value) => value != null && value !== "").slice(0, 2).join(", ") || null;
};

const isContent = (field) => field === "text" || field === "image";

async function withAssets(ask) {
  const words = "Layloom chooses from your own pictures, and from lines of copy in .txt files.";
  if (has("assets")) return ask();
  if (await dialog("Add pictures or copy", h("p", {}, words), ["Choose files…"])) pickUploads("assets", ask);
}

function askMask(title, mask) {
  const ids = state.selection.length ? scope() : page().elements.filter(({ locked }) => !locked).map(({ id }) => id);
  const caption = mask === "font" || isContent(mask) ? captionOf(mask, ids) : undefined;
  const ask = () => offer(title, { job: "fill", mask: [mask], only: scope() }, { caption, varies: !isContent(mask) });
  return isContent(mask) ? withAssets(ask) : ask();
}

/** Open one field of some elements. A part of the box is named by its place in it. */
export function askField(title, field, ids) {
  const opened = ({ box }) => (typeof field === "number" ? { box: box?.with(field, null) ?? null } : { [field]: null });
  const caption = typeof field === "number" ? (result) => String(result.elements.find(({ id }) => id === ids[0]).box[field]) : captionOf(field, ids);
  const ask = () => offer(title, { job: "fill", page: changed(page(), ids, opened) }, { caption, varies: !isContent(field) });
  return isContent(field) ? withAssets(ask) : ask();
}

export const decideOpen = () => offer("Open fields", { job: "fill" });

export async function shuffle() {
  const reply = await attempt(() => job("ask", { job: "shuffle", page: page(), ...options() }));
  if (reply) commit(adopt(reply.results[0]));
}

const BRANDS = { tiktok: "TikTok", linkedin: "LinkedIn", youtube: "YouTube" };
const titled = (name) => capitalised(name.split("-").map((word) => BRANDS[word] ?? word).join(" "));

async function chooseFormats() {
  const choice = (name, size) =>
    h("label", {}, h("input", { type: "checkbox", name: "to", value: name, checked: formats.includes(name) }), h("span", { class: "grow" }, titled(name)), h("kbd", {}, size?.join(" × ")));
  const presets = [...Object.entries(state.home.presets), ["16:9"], ["4:3"]].map(([name, size]) => choice(name, size));
  const own = h("label", { class: "row" }, "Another size", h("input", { name: "to", class: "grow", placeholder: "1200x800, or a ratio such as 3:2" }));
  const answer = await dialog("Resize to", [h("div", { class: "columns" }, presets), own], ["Show side by side"]);
  const chosen = answer?.data.getAll("to").filter((name) => name.trim());
  if (chosen?.length) await offerFormats((formats = chosen));
}

async function offerFormats(names) {
  const { edits, index } = state;
  const items = names.map(() => null);
  let strip = { title: "Formats", items };
  set({ strip, preview: null });
  try {
    for (const [rank, to] of names.entries()) {
      const shown = await attempt(() => job("resize", { edits, index, to }));
      if (!shown || state.strip !== strip) return;
      const whole = async () => shown.edits ?? (await attempt(() => job("resize", { edits, index, to, whole: true })))?.edits;
      const { width, height } = adopt(shown);
      const use = (act) => () => whole().then((next) => next && act(next));
      const save = use((next) => exportAs(state.design.format, { edits: next, suffix: `-${to.replace(":", "-")}` }));
      items[rank] = { shown, label: titled(to), tip: `${width} × ${height}`, accept: use(commitEdits), save };
      set({ strip: (strip = { ...strip }) });
    }
  } finally {
    if (state.strip === strip && items.includes(null)) set({ strip: items.some(Boolean) ? { ...strip, items: items.filter(Boolean) } : null });
  }
}

function renderAsks() {
  const count = state.selection.length;
  const elements = (count ? family(state.selection, page()) : page().elements).filter((element) => !element.locked);
  const chip = (label, tip, action, isUseful) => button(label, action, { class: "soft", title: tip, disabled: !isUseful });
  const mask = (label, name, tip, isUseful) => chip(label, tip, () => askMask(label, name), isUseful);
  const subject = count > 1 ? `${count} elements` : count ? nameOf(state.selection[0]) : "the page";
  refill(
    byId("asks"),
    h("h2", { class: "row" }, icon("spark"), h("span", { class: "clip" }, `Ask about ${subject}`)),
    mask("Layout", "layout", "Other places and sizes", elements.length),
    mask("Font", "font", "Other typefaces, weights and sizes", elements.some(isText)),
    mask("Colour", "color", "Other colours", elements.some((element) => !isPicture(element))),
    mask("Picture", "image", "Other pictures, from your own", elements.some(isPicture)),
    mask("Copy", "text", "Other words, from your own", elements.some(isText)),
    chip("New element", "Something that the page lacks", () => offer("New element", { job: "fill", add: 1 }, { caption: (result) => typeOf(result.elements.at(-1)) }), true),
    chip("Tidy", "Mend alignment, spacing, collisions and text fit", () => offer("Tidy", { job: "tidy", only: scope() }, { varies: false }), elements.length && !page().elements.some(isOpen)),
    chip("Resize", "Adapt to other formats, side by side", chooseFormats, true),
    h("span", { class: "grow" }),
    has("like") && h("label", { class: "row quiet" }, h("input", { type: "checkbox", checked: state.follow, onchange: (event) => set({ follow: event.target.checked }) }), "Follow my examples"),
    h("label", { class: "row quiet" }, "Model", select("Model", state.home.models.map((name) => [name, MODELS[name] ?? name]), state.model, (model) => set({ model }))),
  );
}

/** A small change of colour is hard to see in a thumbnail. */
function newColours(own) {
  const colours = new Set(own.elements.filter(({ id, color }) => color && color !== find(id)?.color).map(({ color }) => color));
  return [...colours].slice(0, 4).map((colour) => {
    const chip = h("i");
    chip.style.backgroundColor = colour;
    return chip;
  });
}

function tile(item) {
  if (!item) return h("li", {}, h("div", { class: "choice" }, h("span", { class: "waiting" }, "Working…"), "\u00a0"));
  const [enter, leave] = [() => set({ preview: item.shown }), () => set({ preview: null })];
  const properties = { class: "choice", title: item.tip, "aria-label": `Use ${item.label}`, onpointermove: enter, onfocus: enter, onpointerleave: leave, onblur: leave };
  item.node ??= h(
    "li",
    {},
    button([thumbnail(item.shown), h("span", { class: "row caption" }, newColours(item.shown.page), h("span", { class: "clip" }, item.label))], item.accept, properties),
    item.save && iconButton("download", `Download ${item.label}`, item.save),
  );
  return item.node;
}

export const closeStrip = () => set({ strip: null, preview: null });

function renderStrip() {
  const { strip } = state;
  if (!strip) return refill(byId("strip"));
  const now = pictures.get(page());
  refill(
    byId("strip"),
    h(
      "header",
      { class: "row" },
      h("h2", {}, strip.title),
      h("span", { class: "quiet grow clip" }, strip.items.some(Boolean) ? "Point at one to preview it, and click to use it." : "The first request to a model takes longer, as it has to load."),
      strip.more && button("More", strip.more, {}, "shuffle"),
      iconButton("close", "Close the alternatives", closeStrip),
    ),
    h("ul", {}, now && h("li", { class: "current" }, button([thumbnail(now), "As it is"], closeStrip, { class: "choice" })), strip.items.map(tile)),
  );
}

watch(["design", "selection", "home"], renderAsks);
watchLater(["page"], renderAsks);
/** Once the alternatives show, mark each that has more findings than the page. */
const warn = latest(async () => {
  for (const item of state.strip?.items ?? []) {
    if (!item?.node?.isConnected || item.findings) continue;
    item.findings = item.shown.findings ?? (await job("check", { page: item.shown.page }, { quiet: true }));
    if (item.findings.length <= (state.findings?.list.length ?? 0)) continue;
    const title = [...new Set(item.findings.map(({ kind }) => FINDINGS[kind]))].join(", ");
    item.node.append(h("span", { class: "count", role: "img", title, "aria-label": title }, String(item.findings.length)));
  }
});

watch(["strip"], renderStrip);
watchLater(["strip"], warn);
watch(["preview"], () => state.strip?.items.forEach((item) => item?.node?.classList.toggle("previewed", item.shown === state.preview)));
