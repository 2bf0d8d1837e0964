// Relations drawn on the canvas. Boxes and lengths here are in pixels.

import { s } from "./dom.js";
import { around, canvasOf, centre, corners, isPlaced, turned } from "./geometry.js";
import { isClashing, relationMenu, sentence, shortWords, suggestions } from "./relations.js";
import { toScreen } from "./stage.js";
import { state } from "./store.js";

const MOST_ARROWS = 60;
const SHORTEST = 26;
const ORDERS = { above: [1, 1], below: [1, -1], left_of: [0, 1], right_of: [0, -1] }; // An axis, and which way along it.
const LINES = { align_left: [0, 0], align_center_x: [0, 0.5], align_right: [0, 1], align_top: [1, 0], align_center_y: [1, 0.5], align_bottom: [1, 1] };

const widthOf = (words) => Math.max(18, 5.6 * words.length + 12);
const at = (box, axis, share) => box[axis] + share * box[axis + 2];
const point = (axis, along, across) => (axis ? [across, along] : [along, across]);
const between = (from, to, share = 0.5) => from.map((value, axis) => value + share * (to[axis] - value));
const sharedSpan = (a, b, axis) => [Math.max(a[axis], b[axis]), Math.min(at(a, axis, 1), at(b, axis, 1))];

export function tag(words, [x, y], properties, tip = null) {
  const plate = s("rect", { x: x - widthOf(words) / 2, y: y - 9, width: widthOf(words), height: 18, rx: 9 });
  const all = { ...properties, class: `tag ${properties.class ?? ""}` };
  return s("g", all, plate, s("text", { x, y }, words), tip && s("title", {}, tip));
}

/** Straight over the gap between the facing edges. Going down, it keeps to the right, where lines of text end. */
function across(a, b, [axis, way], width) {
  let [start, end] = [at(a, axis, way > 0 ? 1 : 0), at(b, axis, way > 0 ? 0 : 1)];
  if (Math.abs(end - start) < SHORTEST) [start, end] = [-1, 1].map((side) => (start + end + side * way * SHORTEST) / 2);
  const [low, high] = sharedSpan(a, b, 1 - axis);
  const lanes = low < high ? Array(2).fill(low + (high - low) * (axis ? 0.9 : 0.5)) : [a, b].map((box) => at(box, 1 - axis, 0.5));
  const [from, to] = [point(axis, start, lanes[0]), point(axis, end, lanes[1])];
  const [x, y] = between(from, to);
  return { from, to, label: axis ? [x + width / 2 + 9, y] : [x, y - 17] };
}

/** Along the line that both share, and a little outside it. A centre line runs only over the gap. */
function along(a, b, [axis, share], width, isCanvas) {
  const [other, out] = [1 - axis, 2 * share - 1];
  const isFirst = isCanvas ? false : at(a, other, 0.5) < at(b, other, 0.5);
  const [near, far] = out ? [0.5, 0.5] : isFirst ? [1, 0] : [0, 1];
  const start = at(a, other, isCanvas ? 0 : near);
  let end = isCanvas ? start - SHORTEST : at(b, other, far);
  if (Math.abs(end - start) < SHORTEST) end = start + (isFirst ? SHORTEST : -SHORTEST);
  const [from, to] = [point(other, start, at(a, axis, share) + 9 * out), point(other, end, at(b, axis, share) + 9 * out)];
  const label = between(from, to);
  label[axis] += (out || -1) * (axis ? 17 : width / 2 + 9);
  return { from, to, label };
}

/** Corner to corner for one box in another, and centre to centre for the rest. */
function direct(a, b, kind) {
  if (!/^(contains|inside)$/.test(kind)) return { from: centre(a), to: centre(b), label: between(centre(a), centre(b)) };
  const [outer, inner] = kind === "contains" ? [a, b] : [b, a];
  const ends = [[outer[0] - 6, outer[1] - 6], [inner[0] + 4, inner[1] + 4]];
  const [from, to] = kind === "contains" ? ends : ends.toReversed();
  return { from, to, label: [ends[0][0], ends[0][1] - 12] };
}

/** `taken` has the labels so far, which this one steps down to avoid. */
function arrow(relation, boxes, isStated, taken) {
  const [a, kind, b] = [boxes.get(relation[0]), relation[1], boxes.get(relation[2])];
  const words = shortWords(relation);
  const width = widthOf(words);
  const { from, to, label } = kind in ORDERS ? across(a, b, ORDERS[kind], width) : kind in LINES ? along(a, b, LINES[kind], width, relation[2] === "canvas") : direct(a, b, kind);
  const isLabelled = isStated || state.selection.length > 0; // The others are named when pointed at.
  while (isLabelled && taken.some(([x, y, own]) => Math.abs(x - label[0]) < (own + width) / 2 && Math.abs(y - label[1]) < 19)) label[1] += 5;
  if (isLabelled) taken.push([...label, width]);
  const heading = (Math.atan2(from[1] - to[1], from[0] - to[0]) * 180) / Math.PI;
  const barbs = [32, -32].map((spread) => turned([to[0] + 7, to[1]], heading + spread, to));
  const [shaft, head] = [`M${from}L${to}`, `M${barbs[0]}L${to}L${barbs[1]}`];
  return s(
    "g",
    {
      class: `arrow ${isStated ? "stated" : "suggested"} ${isClashing(relation) ? "clash" : ""}`,
      "data-own": true,
      onclick: (event) => relationMenu(event, relation, isStated),
    },
    s("title", {}, `${isStated ? "Stated" : "Suggested"}: ${sentence(relation)}`),
    s("path", { class: "halo", d: shaft + head }),
    s("path", { class: "shaft", d: shaft }),
    s("path", { d: head }),
    tag(words, label, { class: isLabelled ? "" : "shy" }),
  );
}

export function arrows(own) {
  const placed = [...own.elements.filter(isPlaced), { id: "canvas", box: canvasOf(own) }];
  const boxes = new Map(placed.map((element) => [element.id, around(corners(element).map(toScreen))]));
  const isDrawn = ([a, , b]) => boxes.has(a) && boxes.has(b);
  const touches = ([a, , b]) => state.selection.includes(a) || state.selection.includes(b);
  const isShown = state.tab === "Relations";
  const stated = (own.relations ?? []).filter((relation) => isDrawn(relation) && (isShown || touches(relation) || isClashing(relation)));
  // With nothing selected, only neighbours in a column or a row get an arrow. The matrix has the rest.
  const isNeighbour = ([a, kind, b]) => {
    const [low, high] = kind in ORDERS ? sharedSpan(boxes.get(a), boxes.get(b), 1 - ORDERS[kind][0]) : [];
    return low < high;
  };
  const suggested = isShown && !state.conflict ? suggestions().filter(isDrawn).filter(state.selection.length ? touches : isNeighbour) : [];
  const taken = [];
  return [...stated, ...suggested].slice(0, MOST_ARROWS).map((relation) => arrow(relation, boxes, stated.includes(relation), taken)).reverse();
}
