// The pointer on the canvas: select, move, resize, relate, pan, and type.

import { byId, h, refill } from "./dom.js";
import { movers, place, scaled, setFields, shifted } from "./edits.js";
import { ancestors, area, around, bounds, canvasOf, centre, holds, isBackdrop, isPlaced, isText, rounded, shared, snap, turned } from "./geometry.js";
import { nameOf } from "./names.js";
import { drawHandles, drawMarks, frameOf, line, outline, slide } from "./overlay.js";
import { chooseRelation } from "./relations.js";
import { pan, picture, refresh, toCanvas, toScreen, view } from "./stage.js";
import { page, set, state } from "./store.js";

const stage = byId("stage");
const SNAP = 6; // Pixels.
const SLOP = 3;

/** The smallest element at a point. Unless `deep`, a group stands for its members until one of them is selected. */
function elementAt(point, deep = false) {
  const under = page().elements.filter((element) => isPlaced(element) && holds(element, point, SLOP / view.scale));
  const hit = under.reverse().sort((a, b) => area(a.box) - area(b.box))[0];
  if (!hit || deep || state.selection.includes(hit.id)) return hit;
  return ancestors(hit, page()).findLast((element) => element.type === "group") ?? hit;
}

const snapping = (own, ids) => [
  canvasOf(own),
  ...own.elements.filter((element) => isPlaced(element) && !ids.includes(element.id)).map((element) => bounds([element])),
];

function moving() {
  const [own, ids] = [page(), movers()];
  if (!ids.length) return null;
  const [box, others] = [bounds(own.elements.filter(({ id }) => ids.includes(id))), snapping(own, ids)];
  let next = own;
  drawHandles(own, []);
  return {
    move(travel, event) {
      const isFree = [0, 1].map((axis) => !event.shiftKey || Math.abs(travel[axis]) >= Math.abs(travel[1 - axis]));
      const by = travel.map((length, axis) => rounded(length * isFree[axis], own));
      const sides = isFree.map((free) => (free && !event.altKey ? [0, 0.5, 1] : []));
      const { nudge, guides } = snap([box[0] + by[0], box[1] + by[1], box[2], box[3]], sides, others, SNAP / view.scale);
      const shift = [by[0] + nudge[0], by[1] + nudge[1]];
      next = shifted(own, ids, shift);
      picture.drag(own, next, ids, shift);
      slide(shift, guides);
    },
    end: () => place(next, ids),
  };
}

function resizing(side) {
  const [own, frame] = [page(), frameOf(page())];
  const { box, rotation, chosen } = frame;
  const isCorner = side.every(Boolean);
  const isRigid = chosen.length > 1 || frame.keep_aspect || frame.type === "group";
  // A card that is only made wider or taller leaves what lies on it alone.
  const ids = isRigid || isCorner ? movers() : [frame.id];
  const keeps = isRigid || (isCorner && (frame.type !== "shape" || ids.length > 1));
  const [others, least] = [snapping(own, ids), 4 / view.scale];
  let next = own;
  return {
    move(travel, event) {
      const even = (event.shiftKey ? !keeps && isCorner : keeps) && area(box) > 0;
      const local = turned(travel, -(rotation ?? 0));
      let size = side.map((sign, axis) => (sign ? Math.max(rounded(box[axis + 2] + sign * local[axis], own), least) : box[axis + 2]));
      const boxOf = ([width, height]) => {
        const drift = turned([(side[0] * (width - box[2])) / 2, (side[1] * (height - box[3])) / 2], rotation);
        return [centre(box)[0] + drift[0] - width / 2, centre(box)[1] + drift[1] - height / 2, width, height];
      };
      const lead = side[0] ? 0 : 1;
      const sides = side.map((sign, axis) => (sign && !rotation && !event.altKey && (!even || axis === lead) ? [(sign + 1) / 2] : []));
      const { nudge, guides } = snap(boxOf(size), sides, others, SNAP / view.scale);
      size = size.map((length, axis) => (side[axis] ? Math.max(length + side[axis] * nudge[axis], least) : length));
      if (even) size = [2, 3].map((part) => (box[part] * size[lead]) / box[lead + 2]);
      next = scaled(own, ids, box, boxOf(size), even);
      picture.follow(next);
      drawHandles(next, []);
      slide([0, 0], guides);
    },
    end: () => place(next, ids),
  };
}

function lassoing(start, kept) {
  const own = page();
  let inside = [];
  return {
    move(travel) {
      const box = around([start, [start[0] + travel[0], start[1] + travel[1]]]);
      const isCaught = (e) => isPlaced(e) && !e.locked && !isBackdrop(e, own) && shared(bounds([e]), box) >= 0.5 * area(bounds([e])) && holds({ box }, centre(e.box));
      inside = own.elements.filter(isCaught);
      inside = inside.filter((element) => !ancestors(element, own).some((outer) => inside.includes(outer)));
      refill(byId("handles"), outline({ box }, "marquee"), inside.map((element) => outline(element, "frame")));
    },
    end: () => set({ selection: [...new Set([...kept, ...inside.map(({ id }) => id)])] }),
  };
}

function relating(id, start) {
  let target = null;
  return {
    move(_, event) {
      const hit = elementAt(toCanvas(event));
      target = hit && hit.id !== id && !isBackdrop(hit, page()) ? hit : { id: "canvas", box: canvasOf(page()) };
      drawHandles(page(), [outline(target, "marquee"), line([start, toCanvas(event)], "frame")]);
    },
    end: (event) => chooseRelation(event, id, target.id),
  };
}

const panning = () => ({ move: (_, event) => pan(event.movementX, event.movementY), end() {} });

/** Select what is pressed, and return what a drag from here would do, and what a mere click would. */
function press(event, start) {
  const [side, link] = ["side", "link"].map((key) => event.target.closest(`[data-${key}]`)?.dataset[key]);
  if (event.button === 1 || stage.classList.contains("panning")) return [panning];
  if (side) return [() => resizing(side.split(",").map(Number))];
  if (link) return [() => relating(link, start), () => chooseRelation(event, link, "canvas")];
  const hit = elementAt(start, event.ctrlKey || event.metaKey);
  const kept = event.shiftKey ? state.selection : [];
  const toggled = () => (kept.includes(hit.id) ? kept.filter((id) => id !== hit.id) : [...kept, hit.id]);
  const choose = () => set({ selection: hit ? toggled() : kept });
  if (!hit || hit.locked || isBackdrop(hit, page())) return [() => lassoing(start, kept), choose];
  if (state.selection.includes(hit.id)) return [moving, choose];
  choose();
  return [moving];
}

stage.addEventListener("pointerdown", (down) => {
  if (down.button > 1 || !down.target.closest("#overlay") || down.target.closest("[data-own]") || state.preview) return;
  stage.focus({ focusVisible: false });
  const [start, own, listeners] = [toCanvas(down), page(), new AbortController()];
  const [begin, click] = press(down, start);
  let gesture = null;
  const on = (name, listener) => addEventListener(name, listener, { signal: listeners.signal, capture: true });
  const finish = (act) => {
    listeners.abort();
    if (gesture) view.busy = false;
    picture.drop();
    slide();
    if (own === page()) act?.();
    picture.follow(page());
    drawHandles();
    drawMarks();
    refresh();
  };
  on("pointermove", (event) => {
    if (!gesture && Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) > SLOP && (gesture = begin())) {
      view.busy = true;
      refill(byId("marks"));
    }
    gesture?.move(toCanvas(event).map((at, axis) => at - start[axis]), event);
  });
  on("pointerup", (event) => (gesture || click ? finish(gesture ? () => gesture.end(event) : click) : listeners.abort()));
  on("pointercancel", () => finish());
  on("keydown", (event) => event.key === "Escape" && (event.stopPropagation(), finish()));
});

stage.addEventListener("pointermove", (event) => {
  if (event.buttons || !state.design) return;
  const hit = event.target.closest("#overlay") && elementAt(toCanvas(event));
  set({ hover: hit && !isBackdrop(hit, page()) ? hit.id : null });
});
stage.addEventListener("pointerleave", () => set({ hover: null }));

stage.addEventListener("dblclick", (event) => {
  const hit = event.target.closest("#overlay") && elementAt(toCanvas(event), true);
  if (hit) set({ selection: [hit.id] });
  if (hit) typeInto(hit);
});

/** Edit an element's text where it lies. Clicking away or Escape keeps what was typed. */
export function typeInto(element) {
  if (!isText(element) || !isPlaced(element) || element.locked || view.busy) return;
  const [own, [left, top], [, , width, height]] = [page(), toScreen(element.box), element.box];
  const size = element.font_size ?? Math.min(height / 1.6, Math.min(own.width, own.height) / 22);
  const field = h("textarea", { "aria-label": `Text of ${nameOf(element.id)}`, dir: "auto" }, element.text ?? "");
  const pixels = Object.entries({ left, top, width: width * view.scale, height: height * view.scale, fontSize: size * view.scale });
  Object.assign(field.style, Object.fromEntries(pixels.map(([key, value]) => [key, `${value}px`])), {
    fontFamily: `${JSON.stringify(element.font?.split(",")[0] ?? "Roboto")}, Roboto, sans-serif`,
    fontWeight: element.font_weight ?? 400,
    lineHeight: element.line_height ?? 1.2,
    textAlign: element.align ?? "start",
    color: element.color ?? "",
    rotate: `${element.rotation ?? 0}deg`,
  });
  const needed = () => (field.scrollHeight > height * view.scale + size * view.scale * 0.5 ? field.scrollHeight / view.scale : height);
  let isAmending = false;
  field.oninput = () => {
    field.style.height = `${height * view.scale}px`;
    const grown = needed();
    field.style.height = `${grown * view.scale}px`;
    const box = element.text_frame || grown === height ? element.box : element.box.with(3, rounded(grown, own));
    setFields({ text: field.value, box }, [element.id], { amend: isAmending });
    isAmending = true;
  };
  field.onkeydown = (event) => event.key === "Escape" && stage.focus({ focusVisible: false });
  field.onblur = () => {
    field.onblur = null;
    field.remove();
    view.busy = false;
    refresh();
  };
  view.busy = true;
  picture.follow(own, [element.id]);
  stage.append(field);
  field.focus();
  field.select();
}
