// What is drawn over the picture: the selection, relations, findings and a conflict. Lengths here are in pixels.

import { byId, refill, s } from "./dom.js";
import { around, bounds, canvasOf, centre, corners, isBackdrop, isPlaced, turned } from "./geometry.js";
import { named } from "./names.js";
import { isClashing, relationMenu, sentence, shortWords, suggestions } from "./relations.js";
import { toScreen } from "./stage.js";
import { page, set, state, watch } from "./store.js";

const SIDES = [[-1, -1], [1, -1], [1, 1], [-1, 1], [0, -1], [1, 0], [0, 1], [-1, 0]];
const CURSORS = ["ew", "nwse", "ns", "nesw"];
const MOST_PINS = 30;
const MOST_ARROWS = 60;

export const outline = (element, name) => s("polygon", { class: name, points: corners(element).map(toScreen).join(" ") });
export const line = ([a, b], name) => s("path", { class: name, d: `M${toScreen(a)}L${toScreen(b)}` });

function tag(words, [x, y], properties, tip = null) {
  const width = Math.max(18, 5.6 * words.length + 12);
  const plate = s("rect", { x: x - width / 2, y: y - 9, width, height: 18, rx: 9 });
  const all = { ...properties, class: `tag ${properties.class ?? ""}` };
  return s("g", all, plate, s("text", { x, y }, words), tip && s("title", {}, tip));
}

/** The box that the handles are on: the element's own, or the upright one round several. */
export function frameOf(own) {
  const chosen = own.elements.filter((element) => state.selection.includes(element.id) && isPlaced(element));
  if (!chosen.length) return null;
  return { ...(chosen.length === 1 ? chosen[0] : { box: bounds(chosen) }), chosen };
}

/** `own` is the page as a gesture has it so far, and `extras` are that gesture's guides. */
export function drawHandles(own = page(), extras = null) {
  if (state.preview) return refill(byId("handles"));
  const frame = frameOf(own);
  const hovered = !extras && own.elements.find((element) => element.id === state.hover && isPlaced(element));
  const parts = [hovered && outline(hovered, "hover"), extras];
  if (frame) {
    const { box, rotation, chosen } = frame;
    const at = ([sx, sy]) => toScreen(turned([box[0] + (box[2] * (sx + 1)) / 2, box[1] + (box[3] * (sy + 1)) / 2], rotation, centre(box)));
    const isFixed = chosen.some((element) => element.locked);
    const [x, y, width, height] = around(corners(frame).map(toScreen));
    parts.push(chosen.length > 1 && chosen.map((element) => outline(element, "hover")));
    parts.push(outline(frame, isFixed ? "frame locked" : "frame"));
    for (const side of isFixed || extras ? [] : SIDES) {
      if ((!side[0] && (width < 30 || height < 14)) || (!side[1] && height < 14)) continue;
      const [cx, cy] = at(side);
      const angle = (Math.atan2(side[1], side[0]) * 180) / Math.PI + (rotation ?? 0);
      const cursor = `${CURSORS.at(Math.round(angle / 45) % 4)}-resize`;
      parts.push(s("rect", { class: "handle", x: cx - 4, y: cy - 4, width: 8, height: 8, rx: 2, cursor, "data-side": side }));
    }
    const size = isFixed ? "Locked" : box.slice(2).map((side) => +side.toFixed(side < 50 ? 1 : 0)).join(" × ");
    if (extras || isFixed) parts.push(tag(size, [x + width / 2, y + height + 16], { class: "size" }));
    if (!extras && chosen.length === 1) {
      const tip = "Drag to another element to relate the two";
      parts.push(tag("+", [x + width + 16, y + height + 16], { class: "link", "data-link": frame.id }, tip));
    }
  }
  refill(byId("handles"), parts);
}

/** The side of the two boxes that an arrow runs along, so that it stays off their content: an axis, and a share. */
function sideOf([, kind]) {
  if (/left_of|right_of|align_top|align_center_y|same_height/.test(kind)) return [1, 0];
  if (/align_bottom|parallel|apart/.test(kind)) return [1, 1];
  return /align_left|contains|inside|same_width/.test(kind) ? [0, 0] : [0, 1];
}

/** Arrows that share a pair and a side fan out by `rank`. */
function arrow(relation, boxes, rank, isStated) {
  const [axis, share] = sideOf(relation);
  const [from, to] = [relation[0], relation[2]].map((id) => {
    const box = boxes.get(id);
    return centre(box).with(axis, box[axis] + share * box[axis + 2]);
  });
  if (relation[2] === "canvas" || /contains|inside/.test(relation[1])) to[1 - axis] = from[1 - axis] + 26;
  const reach = (axis ? 44 : 76) + rank * (axis ? 44 : 130);
  const outermost = share ? Math.max(from[axis], to[axis]) + reach : Math.min(from[axis], to[axis]) - reach;
  const bend = [(from[0] + to[0]) / 2, (from[1] + to[1]) / 2].with(axis, outermost);
  const heading = (Math.atan2(bend[1] - to[1], bend[0] - to[0]) * 180) / Math.PI;
  const barbs = [28, -28].map((spread) => turned([to[0] + 8, to[1]], heading + spread, to));
  const [shaft, head] = [`M${from}Q${bend} ${to}`, `M${barbs[0]}L${to}L${barbs[1]}`];
  const middle = [0, 1].map((axis) => (from[axis] + to[axis]) / 4 + bend[axis] / 2);
  return s(
    "g",
    {
      class: `arrow ${isStated ? "stated" : "suggested"} ${isClashing(relation) ? "clash" : ""}`,
      "data-own": true,
      onclick: (event) => relationMenu(event, relation, isStated),
    },
    s("path", { class: "halo", d: shaft + head }),
    s("path", { class: "shaft", d: shaft }),
    s("path", { d: head }),
    tag(shortWords(relation), middle, {}, `${isStated ? "Stated" : "Suggested"}: ${sentence(relation)}`),
  );
}

function arrows(own) {
  const placed = [...own.elements.filter(isPlaced), { id: "canvas", box: canvasOf(own) }];
  const boxes = new Map(placed.map((element) => [element.id, around(corners(element).map(toScreen))]));
  const touches = ([a, , b]) => state.selection.includes(a) || state.selection.includes(b);
  const isShown = state.tab === "Relations";
  const stated = (own.relations ?? []).filter((relation) => isShown || touches(relation) || isClashing(relation));
  // With nothing selected, only neighbours in a column or a row get an arrow. The matrix has the rest.
  const isNeighbour = ([a, kind, b]) => {
    const [axis, one, other] = [{ above: 0, left_of: 1 }[kind], boxes.get(a), boxes.get(b)];
    return one && other && one[axis] < other[axis] + other[axis + 2] && other[axis] < one[axis] + one[axis + 2];
  };
  const suggested = isShown && !state.conflict ? suggestions().filter(state.selection.length ? touches : isNeighbour) : [];
  const counts = new Map();
  return [...stated, ...suggested]
    .filter(([a, , b]) => boxes.has(a) && boxes.has(b))
    .slice(0, MOST_ARROWS)
    .map((relation) => {
      const pair = JSON.stringify([[relation[0], relation[2]].sort(), sideOf(relation)]);
      counts.set(pair, (counts.get(pair) ?? -1) + 1);
      return arrow(relation, boxes, counts.get(pair), stated.includes(relation));
    })
    .reverse();
}

function pins(own) {
  const taken = new Map();
  return (state.findings?.page === own ? state.findings.list : []).slice(0, MOST_PINS).map((finding, rank) => {
    const elements = own.elements.filter((element) => finding.elements.includes(element.id) && isPlaced(element));
    const first = elements.find((element) => element.id === finding.elements[0]);
    if (!first) return null;
    taken.set(first, (taken.get(first) ?? -1) + 1);
    const [x, y, width] = around(corners(first).map(toScreen));
    const onclick = () => set({ tab: "Findings", selection: finding.elements });
    const frames = state.tab === "Findings" ? elements.filter((element) => !isBackdrop(element, own)) : [];
    const pin = tag(String(rank + 1), [x + width - 14 - 20 * taken.get(first), y], { class: "pin", "data-own": true, onclick }, named(finding.message, finding.elements));
    return [frames.map((element) => outline(element, "fault")), pin];
  });
}

export function drawMarks() {
  const own = page();
  const culprits = state.conflict?.flatMap((cause) => cause.elements) ?? [];
  const lit = own.elements.filter((element) => culprits.includes(element.id) && isPlaced(element));
  refill(byId("marks"), !state.preview && [lit.map((element) => outline(element, "culprit")), arrows(own), pins(own)]);
}

watch(["page", "view", "selection", "hover", "preview"], () => drawHandles());
watch(["page", "view", "selection", "preview", "tab", "findings", "graph", "conflict"], drawMarks);
