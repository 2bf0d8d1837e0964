// A page's SVG in the DOM. The server has cleaned it; a shadow root keeps its ids and the editor's styles apart.

import { h, s } from "./dom.js";
import { area, centre, isPlaced } from "./geometry.js";

const STYLE = `:host { position: relative } div { all: initial; font-optical-sizing: none; text-rendering: geometricPrecision }
  div > svg { position: absolute; inset: 0; width: 100%; height: 100% } .lifted { overflow: visible; will-change: transform }`;
const HEAVY = 300; // Nodes, past which a drag moves a copy on a layer of its own and repaints nothing.

/** The picture of each version of a page that has been drawn: `{ page, svg, fonts }`. */
export const pictures = new WeakMap();
const faces = new Map();

/** Take in a reply that has a page and its picture, and give back the page. */
export function adopt(shown) {
  pictures.set(shown.page, shown);
  return shown.page;
}

function loadFont({ family, weight, italic, url }) {
  if (!faces.has(url)) {
    const face = new FontFace(family, `url("${url}")`, { weight: String(weight), style: italic ? "italic" : "normal" });
    document.fonts.add(face);
    faces.set(url, face.load().catch(() => faces.delete(url))); // The browser's own fonts stand in.
  }
  return faces.get(url);
}

export class Picture {
  #holder = h("div");
  #turn = 0;
  #moved = new Map();
  #lifted = null;

  constructor(host = h("span", { class: "picture" })) {
    this.host = host;
    host.attachShadow({ mode: "open" }).append(h("style", {}, STYLE), this.#holder);
  }

  /** Resolves once it shows, which waits for its fonts so that the text never flashes. */
  async show(shown, isWanted = () => true) {
    const turn = ++this.#turn;
    await Promise.all(shown.fonts.map(loadFont));
    if (turn !== this.#turn || shown === this.shown || !isWanted()) return;
    this.svg = document.adoptNode(new DOMParser().parseFromString(shown.svg, "image/svg+xml").documentElement);
    this.#holder.replaceChildren(this.svg);
    this.#moved.clear();
    this.#lifted = null;
    this.shown = shown;
  }

  clear() {
    this.#holder.replaceChildren();
    this.shown = null;
  }

  /** Move the drawn nodes to where a later version of the page has them, until its own picture comes. */
  follow(page, hidden = []) {
    if (!this.shown) return;
    const now = new Map(page.elements.map((element) => [element.id, element]));
    const changes = new Map(); // Null for what is gone.
    for (const old of this.shown.page.elements.filter(isPlaced)) {
      const element = now.get(old.id);
      const change = !element || !isPlaced(element) || hidden.includes(old.id) ? null : between(old, element);
      if (!change?.isIdentity || this.#moved.has(old.id)) changes.set(old.id, change);
    }
    this.#wrap([...changes.keys()]);
    for (const [id, change] of changes) {
      for (const { group, outer } of this.#moved.get(id)) {
        group.style.cssText = change ? "" : "opacity: 0; visibility: hidden"; // The first is sure, and the second saves painting.
        if (change) group.setAttribute("transform", outer.inverse().multiply(change).multiply(outer).toString());
      }
    }
  }

  /** Show some elements shifted by a drag. */
  drag(page, moved, ids, [dx, dy]) {
    if (!this.shown) return;
    if (!this.#lifted && this.svg.querySelectorAll("*").length < HEAVY) return this.follow(moved);
    if (!this.#lifted) {
      this.#lifted = s("svg", { class: "lifted", viewBox: this.svg.getAttribute("viewBox") });
      this.#wrap(ids);
      this.#lifted.append(...ids.flatMap((id) => this.#moved.get(id)).map(({ group }) => this.#alone(group)));
      this.#holder.append(this.#lifted);
      this.follow(page, ids);
    }
    this.#lifted.style.transform = `translate(${(100 * dx) / page.width}%, ${(100 * dy) / page.height}%)`;
  }

  drop() {
    this.#lifted?.remove();
    this.#lifted = null;
  }

  /** A copy of a node in copies of the groups round it, less the clips and effects that belong to its old place. */
  #alone(node) {
    let copy = node.cloneNode(true);
    for (let outer = node.parentNode; outer !== this.svg; outer = outer.parentNode) {
      const shell = outer.cloneNode();
      Object.assign(shell.style, { clipPath: "none", mask: "none", filter: "none", overflow: "visible" });
      shell.append(copy);
      copy = shell;
    }
    return copy;
  }

  /** Give these elements' nodes a group each to move by. All are measured first, so that the page is laid out once. */
  #wrap(ids) {
    const fresh = ids.filter((id) => !this.#moved.has(id));
    if (!fresh.length) return;
    const toCanvas = matrixOf(this.svg).inverse();
    for (const id of fresh) {
      const name = CSS.escape(id);
      const nodes = [...this.svg.querySelectorAll(`[data-layloom-id="${name}"], :scope > [id="${name}"]`)];
      this.#moved.set(id, nodes.map((node) => ({ node, group: s("g"), outer: toCanvas.multiply(matrixOf(node.parentNode)) })));
    }
    for (const { node, group } of fresh.flatMap((id) => this.#moved.get(id))) {
      node.replaceWith(group);
      group.append(node);
    }
  }
}

const matrixOf = (node) => DOMMatrix.fromMatrix(node.getScreenCTM() ?? undefined);

/** Text is scaled by its type size, and never stretched. */
function between(old, element) {
  if (old.box === element.box && old.rotation === element.rotation) return new DOMMatrix();
  const frame = ({ box, rotation }) =>
    new DOMMatrix().translate(...centre(box)).rotate(rotation ?? 0).translate(-box[2] / 2, -box[3] / 2);
  const stretch = [2, 3].map((side) => (area(old.box) ? element.box[side] / old.box[side] : 1));
  const scale = old.type !== "shape" && old.text ? [element.font_size / old.font_size || 1] : stretch;
  return frame(element).scale(...scale).multiply(frame(old).inverse());
}

export function thumbnail(shown) {
  const picture = new Picture();
  picture.show(shown);
  return picture.host;
}
