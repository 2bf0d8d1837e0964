// What a person does to elements by hand. Each is one step for undo.

import { toast } from "./dom.js";
import { ancestors, area, bounds, centre, family, isPlaced, rounded, shared } from "./geometry.js";
import { solve } from "./relations.js";
import { commit, page, selected, state } from "./store.js";

const exactly = (value) => Math.round(value * 1000) / 1000;

export const changed = (own, ids, change) => ({
  ...own,
  elements: own.elements.map((element) => (ids.includes(element.id) ? { ...element, ...change(element) } : element)),
});

export const setFields = (values, ids = state.selection, options = {}) => commit(changed(page(), ids, () => values), options);

/** The ids that go along when these move. */
export function movers(ids = state.selection) {
  const free = page().elements.filter((element) => ids.includes(element.id) && !element.locked);
  return family(free.map(({ id }) => id), page()).filter((e) => isPlaced(e) && !e.locked).map(({ id }) => id);
}

export const shifted = (own, ids, [dx, dy]) =>
  changed(own, ids, ({ box: [x, y, ...size] }) => ({ box: [exactly(x + dx), exactly(y + dy), ...size] }));

/** Elements as they are when the box round them changes. With `even`, type and corners scale too. */
export function scaled(own, ids, from, to, even) {
  const scales = [2, 3].map((side) => (from[side] ? to[side] / from[side] : 1));
  return changed(own, ids, (element) => {
    const size = scales.map((scale, axis) => element.box[axis + 2] * scale);
    const corner = centre(element.box).map((at, axis) => to[axis] + (at - from[axis]) * scales[axis] - size[axis] / 2);
    const lengths = even ? ["font_size", "radius", "letter_spacing"].filter((key) => typeof element[key] === "number") : [];
    const grown = lengths.map((key) => [key, exactly(element[key] * scales[0])]);
    return { box: [...corner, ...size].map(exactly), ...Object.fromEntries(grown) };
  });
}

/** Groups fit their members, and go when they have none. What has left its card no longer belongs to it. */
function regrouped(own, moved = []) {
  const hasLeft = (element) => {
    const [parent] = ancestors(element, own);
    const isCard = parent && parent.type !== "group" && isPlaced(parent) && !moved.includes(parent.id);
    return isCard && shared(element.box, parent.box) < 0.99 * area(element.box);
  };
  const freed = changed(own, moved, (element) => (hasLeft(element) ? { parent: ancestors(element, own)[0].parent } : {}));
  const before = new Set(page().elements.map((element) => element.parent));
  const emptied = [];
  const elements = freed.elements.map((group) => {
    if (group.type !== "group") return group;
    const members = family([group.id], freed).filter((element) => element.type !== "group");
    if (!members.length && before.has(group.id)) emptied.push(group.id);
    const isStale = members.length && members.every(isPlaced) && members.some(({ id }) => moved.includes(id));
    return isStale && !moved.includes(group.id) ? { ...group, box: bounds(members).map(exactly) } : group;
  });
  return without({ ...freed, elements }, emptied);
}

function without(own, ids) {
  const kept = own.elements.filter(({ id }) => !ids.includes(id));
  const heir = (element) => ancestors(element, own).find(({ id }) => !ids.includes(id))?.id;
  return {
    ...own,
    elements: kept.map((element) => (ids.includes(element.parent) ? { ...element, parent: heir(element) } : element)),
    relations: own.relations?.filter(([a, , b]) => !ids.includes(a) && !ids.includes(b)),
  };
}

/** Finish a move or a resize. Whatever is tied to the moved elements by a relation then follows them. */
export function place(next, ids, options) {
  commit(regrouped(next, ids), options);
  if (page().relations?.some(([a, , b]) => ids.includes(a) || ids.includes(b))) solve(ids);
}

let nudged = null;

export function nudge(dx, dy) {
  const [ids, unit] = [movers(), rounded(Math.max(page().width, page().height) / 1500, page()) || 1];
  if (!ids.length) return;
  const amend = nudged?.past === state.past && nudged.ids === String(ids);
  place(shifted(page(), ids, [dx * unit, dy * unit]), ids, { amend });
  nudged = { past: state.past, ids: String(ids) };
}

export function remove() {
  const free = selected().filter((element) => !element.locked).map(({ id }) => id);
  if (!free.length) return state.selection.length && toast("Unlock it first.");
  commit(regrouped(without(page(), family(free, page()).filter((e) => !e.locked).map(({ id }) => id))));
}

/** Ids of the file as it was read are never used again, or a new element would be taken for the old one. */
function namer() {
  const taken = new Set([page(), state.design.pages[state.index]].flatMap((own) => own.elements.map(({ id }) => id)));
  return (stem) => {
    let [name, count] = [stem, 1];
    while (taken.has(name)) name = `${stem}-${++count}`;
    return taken.add(name) && name;
  };
}

/** Add an element of this size in the middle of the canvas, and select it. */
export function add(stem, fields, size) {
  const own = page();
  const box = [(own.width - size[0]) / 2, (own.height - size[1]) / 2, ...size].map((value) => rounded(value, own));
  const element = { id: namer()(stem), box, ...fields };
  commit({ ...own, elements: [...own.elements, element] }, { selection: [element.id] });
  return element;
}

export function duplicate() {
  const [own, fresh] = [page(), namer()];
  const originals = family(state.selection, own).filter(isPlaced);
  if (!originals.length) return;
  const names = new Map(originals.map(({ id }) => [id, fresh(id)]));
  const copies = originals.map((e) => ({ ...e, id: names.get(e.id), parent: names.get(e.parent), locked: undefined }));
  const step = rounded(Math.min(own.width, own.height) / 40, own);
  const next = shifted({ ...own, elements: [...own.elements, ...copies] }, [...names.values()], [step, step]);
  commit(next, { selection: state.selection.map((id) => names.get(id)) });
}

export function toggleLock(elements = selected()) {
  if (elements.length) setFields({ locked: !elements.every((e) => e.locked) || undefined }, elements.map(({ id }) => id));
}

export function group() {
  const own = page();
  const tops = selected().filter((e) => isPlaced(e) && !ancestors(e, own).some(({ id }) => state.selection.includes(id)));
  if (tops.length < 2) return toast("Select two or more elements to group.");
  const parent = tops.every((element) => element.parent === tops[0].parent) ? tops[0].parent : undefined;
  const frame = { id: namer()("group"), type: "group", box: bounds(tops).map(exactly), keep_aspect: true, parent };
  const { elements } = changed(own, tops.map(({ id }) => id), () => ({ parent: frame.id }));
  commit(regrouped({ ...own, elements: elements.toSpliced(own.elements.indexOf(tops[0]), 0, frame) }), { selection: [frame.id] });
}

export function ungroup() {
  const ids = selected().filter((element) => element.type === "group").map(({ id }) => id);
  const selection = page().elements.filter((element) => ids.includes(element.parent)).map(({ id }) => id);
  if (ids.length) commit(without(page(), ids), { selection });
}

/** To the top of the stack, or to the bottom but over the backgrounds. */
export function restack(toFront) {
  const moved = family(state.selection, page());
  const rest = page().elements.filter((element) => !moved.includes(element));
  const floor = rest.findLastIndex((element) => element.type === "background") + 1;
  if (moved.length) commit({ ...page(), elements: rest.toSpliced(toFront ? rest.length : floor, 0, ...moved) });
}
