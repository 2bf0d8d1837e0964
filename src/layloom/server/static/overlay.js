// What is drawn over the picture: the selection, relations, findings and a conflict. Lengths here are in pixels.

import { arrows, tag } from "./arrows.js";
import { byId, refill, s } from "./dom.js";
import { around, bounds, centre, corners, isBackdrop, isPlaced, turned } from "./geometry.js";
import { named } from "./names.js";
import { toScreen, view } from "./stage.js";
import { page, set, state, watch } from "./store.js";

const SIDES = [[-1, -1], [1, -1], [1, 1], [-1, 1], [0, -1], [1, 0], [0, 1], [-1, 0]];
const CURSORS = ["ew", "nwse", "ns", "nesw"];
const MOST_PINS = 30;

export const outline = (element, name) => s("polygon", { class: name, points: corners(element).map(toScreen).join(" ") });
export const line = ([a, b], name) => s("path", { class: name, d: `M${toScreen(a)}L${toScreen(b)}` });

/** The box that the handles are on: the element's own, or the upright one round several. */
export function frameOf(own) {
  const chosen = own.elements.filter((element) => state.selection.includes(element.id) && isPlaced(element));
  if (!chosen.length) return null;
  return { ...(chosen.length === 1 ? chosen[0] : { box: bounds(chosen) }), chosen };
}

/** `own` is the page as a gesture has it so far, and `extras` are that gesture's own marks. */
export function drawHandles(own = page(), extras = null) {
  if (state.preview) return refill(byId("handles"));
  const frame = frameOf(own);
  const hovered = own.elements.filter((element) => [state.hover].flat().includes(element.id) && isPlaced(element));
  const parts = [extras ?? hovered.map((element) => outline(element, "hover"))];
  if (frame) {
    const { box, rotation, chosen } = frame;
    const at = ([sx, sy]) => toScreen(turned([box[0] + (box[2] * (sx + 1)) / 2, box[1] + (box[3] * (sy + 1)) / 2], rotation, centre(box)));
    const isFixed = chosen.some((element) => element.locked);
    const [x, y, width, height] = around(corners(frame).map(toScreen));
    parts.push(chosen.length > 1 && chosen.map((element) => outline(element, "hover")));
    parts.push(outline(frame, isFixed ? "frame locked" : "frame"));
    for (const side of isFixed || extras ? [] : SIDES) {
      if ((!side[0] && (width < 30 || height < 22)) || (!side[1] && height < 14)) continue;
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

/** Shift the handles, and show a guide for each axis that has one. These are transforms alone, so a drag paints nothing. */
export function slide([dx, dy] = [0, 0], guides = []) {
  byId("overlay").style.transform = `translate(${dx * view.scale}px, ${dy * view.scale}px)`;
  for (const [axis, node] of [...byId("guides").children].entries()) {
    const [x, y, width, height] = guides[axis] ? around(guides[axis].map(toScreen)) : [-9, -9, 1, 1];
    node.style.transform = `translate(${Math.round(x)}px, ${Math.round(y)}px) scale(${width || 1}, ${height || 1})`;
  }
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
  refill(byId("marks"), !state.preview && [lit.map((element) => outline(element, "culprit")), arrows(own), !state.conflict && pins(own)]);
}

watch(["page", "view", "selection", "hover", "preview"], () => drawHandles());
watch(["page", "view", "selection", "preview", "tab", "findings", "graph", "conflict"], drawMarks);
