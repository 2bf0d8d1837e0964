// Stating and dropping relations. The arrows and the matrix are two views of what is here.

import { menu } from "./dom.js";
import { area, isBackdrop, isPlaced } from "./geometry.js";
import { nameOf } from "./names.js";
import { adopt } from "./picture.js";
import { Problem, latest } from "./server.js";
import { commit, job, page, set, state, watch } from "./store.js";

export const MOST_IN_MATRIX = 24;
const CONVERSE = { below: "above", right_of: "left_of", inside: "contains" };
const WORDS = {
  apart: "apart from",
  parallel: "sibling of",
  not_parallel: "not sibling of",
  not_contains: "does not contain",
  align_left: "left-aligned with",
  align_right: "right-aligned with",
  align_top: "top-aligned with",
  align_bottom: "bottom-aligned with",
  align_center_x: "centred on",
  align_center_y: "level with",
  same_width: "as wide as",
  same_height: "as tall as",
};

export const words = (kind) => WORDS[kind] ?? kind.replaceAll("_", " ");
export const shortWords = ([, kind, b]) => (b === "canvas" ? `${words(kind)} canvas` : words(kind).replace(/ (with|on|from|as)$/, ""));
export const sentence = ([a, kind, b]) => `${nameOf(a)} ${words(kind)} ${nameOf(b)}`;

/** The same for every spelling of one fact. */
export function keyOf([a, kind, b]) {
  if (kind in CONVERSE) return keyOf([b, CONVERSE[kind], a]);
  return JSON.stringify([kind, /above|left_of|contains/.test(kind) ? [a, b] : [a, b].sort()]);
}

export const isClashing = (relation) => state.conflict?.some((cause) => cause.relation && keyOf(cause.relation) === keyOf(relation));

/** Make the stated relations hold. `held` were just put in place by hand; if they cannot stay, a finding says so. */
export async function solve(held = []) {
  const asked = page();
  if (!held.length) set({ solving: asked });
  try {
    const result = adopt(await job("solve", { page: asked, ids: held }));
    if (asked === page()) commit(result, { amend: true });
  } catch (error) {
    if (!(error instanceof Problem && error.conflict)) throw error;
    if (asked === page() && !held.length) set({ conflict: error.conflict });
  } finally {
    if (state.solving === asked) set({ solving: null });
  }
}

/** State some relations and drop others, as one step. */
export function relate(stated, dropped = []) {
  const gone = new Set([...stated, ...dropped].map(keyOf));
  commit({ ...page(), relations: [...(page().relations ?? []).filter((relation) => !gone.has(keyOf(relation))), ...stated] });
  return solve();
}

export function chooseRelation(at, a, b) {
  const kinds = state.home.kinds.filter((kind) => (b === "canvas" ? /^align|^same/.test(kind) : !kind.startsWith("not_")));
  menu(at, kinds.map((kind) => [`${words(kind)} ${nameOf(b)}`, () => relate([[a, kind, b]])]), `Keep ${nameOf(a)}`);
}

export function relationMenu(at, relation, isStated) {
  const [a, kind, b] = relation;
  const turns = b !== "canvas" && /^(above|below|left_of|right_of)$/.test(kind);
  menu(
    at,
    [
      isStated ? ["Remove", () => relate([], [relation])] : ["Keep it so", () => relate([relation])],
      turns && [`Swap: ${sentence([b, kind, a])}`, () => relate([[b, kind, a]], [relation])],
    ],
    sentence(relation),
  );
}

/** The elements in the matrix: the selected ones if there are several, or else the largest. */
export function matrixElements(own = page()) {
  const chosen = own.elements.filter(({ id }) => state.selection.includes(id));
  const all = chosen.length > 1 ? chosen : own.elements.filter((element) => !isPlaced(element) || !isBackdrop(element, own));
  const rank = (element) => (chosen.includes(element) || !isPlaced(element) ? Number.MAX_VALUE : area(element.box));
  const kept = all.toSorted((a, b) => rank(b) - rank(a)).slice(0, MOST_IN_MATRIX);
  return all.filter((element) => kept.includes(element));
}

/** What the layout has that nobody stated: the essential relations, or all. */
export function suggestions(which = "essential") {
  const stated = new Set((page().relations ?? []).map(keyOf));
  const isUsable = state.graph?.page === page() || (which === "all" && state.graph?.index === state.index); // The matrix would blink.
  return isUsable ? state.graph[which].filter((relation) => !stated.has(keyOf(relation))) : [];
}

const readGraph = latest(async () => {
  if (!state.design || state.tab !== "Relations" || state.drawn !== page()) return;
  const [own, ids, { index }] = [page(), matrixElements().map(({ id }) => id), state];
  if (state.graph?.page === own && String(state.graph.ids) === String(ids)) return;
  set({ graph: { ...(await job("graph", { page: own, ids }, { quiet: true })), page: own, ids, index } });
});

watch(["drawn", "tab", "selection"], readGraph);
