// The Relations tab, with ASR's editable matrix, and the card that explains a conflict.

import { shuffle } from "./assistant.js";
import { button, empty, h, icon, iconButton, select } from "./dom.js";
import { setFields } from "./edits.js";
import { nameOf, named } from "./names.js";
import { MOST_IN_MATRIX, isClashing, keyOf, matrixElements, relate, sentence, solve, suggestions, words } from "./relations.js";
import { page, set, state, undo } from "./store.js";

const CHANNELS = ["above", "left_of", "contains", "parallel"];
const form = { channel: "above", a: null, kind: "above", b: null, selection: null, scroll: 0 };

function composer() {
  const ids = page().elements.map(({ id }) => id);
  if (form.selection !== state.selection) Object.assign(form, { a: state.selection[0] ?? form.a, b: state.selection[1] ?? form.b });
  form.selection = state.selection;
  if (!ids.includes(form.a)) form.a = matrixElements()[0]?.id ?? ids[0];
  if (![...ids, "canvas"].includes(form.b) || form.b === form.a) form.b = ids.findLast((id) => id !== form.a) ?? "canvas";
  const choices = ids.map((id) => [id, nameOf(id)]);
  const pick = (label, key, options) => select(label, options, form[key], (value) => (form[key] = value));
  return h(
    "div",
    { class: "row sentence" },
    pick("First element", "a", choices),
    pick("Relation", "kind", state.home.kinds.map((kind) => [kind, words(kind)])),
    pick("Second element", "b", [...choices, "canvas"]),
    iconButton("plus", "Add the relation", () => relate([[form.a, form.kind, form.b]]), { class: "bare soft" }),
  );
}

function matrix(ids) {
  const stated = new Set((page().relations ?? []).map(keyOf));
  const suggested = new Set(suggestions("all").map(keyOf));
  const cell = (a, b) => {
    const [yes, no] = [[a, form.channel, b], [a, `not_${form.channel}`, b]];
    const answer = stated.has(keyOf(yes)) ? "yes" : stated.has(keyOf(no)) ? "no" : suggested.has(keyOf(yes)) ? "suggested" : "";
    const isStated = answer === "yes" || answer === "no";
    const toggle = (wanted) => relate(isStated ? [] : [wanted], [yes, no]);
    const properties = {
      class: `cell ${answer} ${isClashing(yes) || isClashing(no) ? "clash" : ""}`,
      role: "checkbox",
      "aria-checked": answer === "no" ? "mixed" : isStated,
      "aria-label": sentence(yes),
      title: sentence(answer === "no" ? no : yes) + (answer === "suggested" ? " (suggested)" : ""),
      onpointerenter: () => set({ hover: [a, b] }),
      onpointerleave: () => set({ hover: null }),
    };
    return button("", (event) => toggle(event.shiftKey ? no : yes), properties, { yes: "check", no: "close" }[answer]);
  };
  const heading = (id, scope) => h("th", { scope, title: nameOf(id) }, h("span", {}, nameOf(id)));
  const side = Math.min(Math.max(Math.floor(214 / ids.length) - 2, 12), 26);
  return h(
    "table",
    { style: `--cell: ${side}px`, "aria-label": `Which is ${words(form.channel)} which` },
    h("thead", {}, h("tr", {}, h("td"), ids.map((id) => heading(id, "col")))),
    h("tbody", {}, ids.map((a) => h("tr", {}, heading(a, "row"), ids.map((b) => h("td", {}, a !== b && cell(a, b)))))),
  );
}

export function relationsPanel(redraw) {
  if (!page().elements.length) return empty("group", "Add some elements, then say how they relate.");
  const [stated, ids] = [page().relations ?? [], matrixElements().map(({ id }) => id)];
  const row = (relation) =>
    h(
      "li",
      { class: `row ${isClashing(relation) ? "clash" : ""}` },
      h("span", { class: "grow clip", title: sentence(relation) }, sentence(relation)),
      iconButton("close", `Remove ${sentence(relation)}`, () => relate([], [relation])),
    );
  const channel = (kind) =>
    button(words(kind).replace("sibling of", "sibling"), () => ((form.channel = kind), redraw()), { "aria-pressed": form.channel === kind });
  const key = (name, symbol, label) => [h("span", { class: `cell ${name}`, style: "place-items: center; place-content: center" }, symbol && icon(symbol)), label];
  const scroller = h("div", { class: "matrix", onscroll: () => (form.scroll = scroller.scrollLeft) }, matrix(ids));
  if (form.scroll) queueMicrotask(() => (scroller.scrollLeft = form.scroll));
  const tip = "Sample a new graph round the stated relations, and lay it out";
  return [
    h(
      "section",
      {},
      h("div", { class: "row" }, h("h2", { class: "grow" }, "Stated: these always hold"), button("Shuffle", shuffle, { class: "soft", title: tip }, "shuffle")),
      stated.length ? h("ul", { class: "stated" }, stated.map(row)) : h("p", { class: "quiet" }, "None yet. Add one here, click a cell below, or drag the + beside a selected element."),
      composer(),
    ),
    ids.length > 1 &&
      h(
        "section",
        {},
        h("h2", {}, `Matrix: row ${words(form.channel)} column`),
        h("div", { class: "segments", role: "group", "aria-label": "Relation in the matrix" }, CHANNELS.map(channel)),
        scroller,
        h("div", { class: "row legend" }, key("yes", "check", "Stated"), key("no", "close", "Ruled out"), key("suggested", null, "Suggested")),
        h("p", { class: "quiet" }, "Dashed cells hold now, but may change. Click one to keep it, or an empty one to make it so. Shift-click rules it out.", ids.length === MOST_IN_MATRIX && " These are the largest elements; select others to see them."),
      ),
  ];
}

export function conflictCard() {
  const freed = (values, id) => () => (setFields(values, [id]), solve());
  const row = ({ kind, relation, elements, text }) => {
    const [id] = elements;
    const line = relation ? sentence(relation) : kind === "lock" ? `${nameOf(id)} is locked` : named(text, elements);
    const remedy = { relation: ["Drop", () => relate([], [relation])], lock: ["Unlock", freed({ locked: undefined }, id)], parent: ["Detach", freed({ parent: undefined }, id)] }[kind];
    return h("div", { class: "row" }, h("span", { class: "grow" }, line), remedy && button(...remedy, { class: "soft", "aria-label": `${remedy[0]}: ${line}` }));
  };
  const title = h("h2", { class: "grow" }, state.conflict.length > 1 ? "These cannot all hold" : "This cannot hold");
  const top = h("div", { class: "row" }, title, button("Undo", undo), iconButton("close", "Dismiss", () => set({ conflict: null })));
  return h("div", { class: "conflict", role: "alert" }, top, state.conflict.map(row));
}
