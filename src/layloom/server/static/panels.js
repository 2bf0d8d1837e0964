// The panels at the sides: pages, layers, and the tabs.

import { attempt, decideOpen } from "./assistant.js";
import { button, byId, empty, h, icon, iconButton, refill } from "./dom.js";
import { toggleLock } from "./edits.js";
import { pickUploads } from "./files.js";
import { isOpen, isPicture, isText } from "./geometry.js";
import { designPanel } from "./inspector.js";
import { conflictCard, relationsPanel } from "./matrix.js";
import { FINDINGS, nameOf, named } from "./names.js";
import { Picture, adopt, pictures } from "./picture.js";
import { latest } from "./server.js";
import { commit, has, job, page, set, state, watch, watchLater } from "./store.js";

const check = latest(async () => {
  const own = page();
  if (own && own === state.drawn && state.findings?.page !== own) set({ findings: { page: own, list: await job("check", { page: own }, { quiet: true }) } });
});

function findingsPanel() {
  const { list, page: checked } = state.findings ?? {};
  if (!list) return empty("search", "Checking…");
  if (!list.length) return empty("check", "Nothing is wrong: text fits and can be read, and nothing collides or leaves the canvas.");
  return list.map(({ kind, elements, message }, rank) => {
    const fix = async () => {
      const shown = await attempt(() => job("fix", { page: page(), kind, ids: elements }));
      if (shown) commit(adopt(shown));
    };
    const title = `${FINDINGS[kind]}: ${elements.map(nameOf).join(", ")}`;
    return h(
      "div",
      { class: "finding" },
      h("span", { class: "count" }, String(rank + 1)),
      button([h("h2", {}, title), h("span", { class: "quiet" }, named(message, elements))], () => set({ selection: elements }), { class: "grow", disabled: checked !== page() }),
      button("Fix", fix, { class: "soft", "aria-label": `Fix ${title}`, disabled: checked !== page() }),
    );
  });
}

const search = latest(async () => {
  const [own, { home }] = [page(), state];
  if (!own?.elements.length || state.tab !== "Similar" || (state.similar?.page === own && state.similar.home === home)) return;
  set({ similar: { page: own, home, list: await job("similar", { page: own }).catch((error) => error) } });
});

function similarPanel() {
  const list = state.similar?.list;
  const match = ({ name, score, picture }) =>
    h("figure", { class: "match" }, h("img", { src: picture, alt: "" }), h("figcaption", { class: "row" }, h("span", { class: "grow clip", title: name }, name), h("span", { class: "quiet", title: "Likeness of structure, up to 1" }, score.toFixed(2))));
  const wait = !page().elements.length ? "Add some elements to compare." : !list ? "Searching…" : list.message;
  return [
    h(
      "section",
      {},
      h("h2", {}, "Designs of like structure"),
      h("p", { class: "quiet" }, has("like") ? "From your examples." : "These are the built-in examples. Add your own designs to search them, and to have suggestions follow them."),
      button("Add examples", () => pickUploads("like"), { class: "soft" }, "upload"),
    ),
    wait ? empty("search", wait) : h("section", {}, h("div", { class: "pair" }, list.map(match))),
  ];
}

const PANELS = { Design: designPanel, Relations: relationsPanel, Findings: findingsPanel, Similar: similarPanel };

// A field commits when it loses the focus. Waiting lets the focus, or the click that took it, land first.
let isPressed = false;
const renderPanel = latest(async () => {
  do await new Promise((resolve) => setTimeout(resolve, isPressed ? 30 : 0));
  while (isPressed);
  if (state.design) refill(byId("panel"), PANELS[state.tab](renderPanel));
});
byId("panel").addEventListener("pointerdown", (event) => (isPressed = !event.target.closest("select")));
for (const name of ["pointerup", "pointercancel", "blur"]) addEventListener(name, () => (isPressed = false));

function renderTabs() {
  const count = state.findings?.list.length;
  const tab = (name) =>
    button([name, name === "Findings" && count > 0 && h("span", { class: "count" }, String(count))], () => set({ tab: name }), { role: "tab", "aria-selected": state.tab === name });
  refill(byId("tabs"), Object.keys(PANELS).map(tab));
  byId("panel").setAttribute("aria-label", state.tab);
}

function renderLayers() {
  const { elements } = page();
  const rows = (parent, depth) =>
    elements
      .filter((element) => (element.parent === "canvas" ? null : (element.parent ?? null)) === parent)
      .reverse()
      .flatMap((element) => [row(element, depth), ...rows(element.id, depth + 1)]);
  const row = (element, depth) => {
    const { id, type, locked } = element;
    const isSelected = state.selection.includes(id);
    const choose = (event) => {
      const others = state.selection.filter((other) => other !== id);
      set({ selection: !(event.shiftKey || event.ctrlKey || event.metaKey) ? [id] : isSelected ? others : [...others, id] });
    };
    const symbol = isText(element) ? "text" : isPicture(element) ? "image" : ["group", "background"].includes(type) ? type : element.drawing?.form === "ellipse" ? "ellipse" : "shape";
    return h(
      "li",
      { class: isSelected && "selected", style: `padding-left: ${14 * Math.min(depth, 6)}px`, onpointerenter: () => set({ hover: id }), onpointerleave: () => set({ hover: null }) },
      button([icon(symbol), h("span", { class: "clip" }, nameOf(id))], choose, { class: "grow", title: id, "aria-current": isSelected }),
      iconButton(locked ? "lock" : "unlock", `Lock ${nameOf(id)}`, () => toggleLock([element]), { "aria-pressed": Boolean(locked) }),
    );
  };
  refill(byId("layers"), elements.length ? rows(null, 0) : h("li", { class: "empty" }, "No layers yet."));
  byId("layers").querySelector(".selected")?.scrollIntoView({ block: "nearest" });
}

// Pages are drawn as they scroll into view, one at a time.
const tiles = new Map();
const drawTiles = latest(async () => {
  for (const tile of tiles.values()) {
    const own = state.design && (state.edits.pages[tile.index] ?? state.design.pages[tile.index]);
    if (!own || !tile.isSeen || (own === page() && !pictures.has(own))) continue;
    if (!pictures.has(own)) pictures.set(own, { ...(await job("draw", { page: own }, { quiet: true })), page: own });
    await tile.picture.show(pictures.get(own));
  }
});
const seen = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) if (tiles.has(target)) tiles.get(target).isSeen = isIntersecting;
  drawTiles();
});

function renderPages() {
  seen.disconnect();
  tiles.clear();
  byId("pages").hidden = state.design.pages.length < 2;
  for (const index of byId("pages").hidden ? [] : state.design.pages.keys()) {
    const picture = new Picture();
    const node = button([h("span", {}, String(index + 1)), picture.host], () => set({ index, selection: [] }), { "aria-label": `Page ${index + 1}` });
    tiles.set(node, { index, picture });
    seen.observe(node);
  }
  byId("pages").replaceChildren(h("h2", {}, "Pages"), ...tiles.keys());
}

function renderBanner() {
  const open = page().elements.filter(isOpen).length;
  const note = (words, ...more) => h("div", { class: "row" }, words, more, h("span"));
  if (state.conflict) refill(byId("banner"), conflictCard());
  else if (state.strip) refill(byId("banner"));
  else if (open) refill(byId("banner"), note(`${open} of the elements left something open.`, button("Decide it", decideOpen, { class: "primary" }, "spark")));
  else refill(byId("banner"), page().elements.every(({ type }) => type === "background") && note("Add text, a shape or a picture from the bar above, or ask for a new element below."));
}

watch(["design"], renderPages);
watch(["design", "index"], () => {
  for (const [node, { index }] of tiles) node.setAttribute("aria-current", index === state.index);
  byId("pages").querySelector('[aria-current="true"]')?.scrollIntoView({ block: "nearest" });
});
watch(["drawn"], check);
watch(["drawn"], drawTiles);
watch(["page", "tab", "home"], search);
watch(["design", "tab", "findings"], renderTabs);
watchLater(["page", "selection"], renderLayers);
watch(["page", "conflict", "strip"], renderBanner);
watch(["design", "selection", "tab", "home"], renderPanel);
watchLater(["page"], renderPanel);
watchLater(["drawn"], () => state.tab === "Design" && !state.selection.length && !state.preview && renderPanel());
watchLater(["findings", "graph", "conflict", "similar"], () => state.tab !== "Design" && renderPanel());
