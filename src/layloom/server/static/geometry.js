// Boxes and families of elements. A box is [x, y, width, height].

const TEXT_TYPES = ["text", "title", "list", "text_button", "input"];
const PICTURE_TYPES = ["image", "figure", "background_image"];

export const isPlaced = (element) => Boolean(element.box) && !element.box.includes(null);
export const isText = (element) => TEXT_TYPES.includes(element.type) || typeof element.text === "string";
export const isPicture = (element) => PICTURE_TYPES.includes(element.type);
export const isOpen = (element) => !isPlaced(element) || Object.values(element).includes(null);
export const area = (box) => box[2] * box[3];
export const centre = ([x, y, width, height]) => [x + width / 2, y + height / 2];
export const canvasOf = (page) => [0, 0, page.width, page.height];
export const isBackdrop = (element, page) => shared(element.box, canvasOf(page)) > 0.97 * page.width * page.height;

export function shared(a, b) {
  const side = (axis) => Math.min(a[axis] + a[axis + 2], b[axis] + b[axis + 2]) - Math.max(a[axis], b[axis]);
  return Math.max(side(0), 0) * Math.max(side(1), 0);
}

export function turned([x, y], degrees, [cx, cy] = [0, 0]) {
  const [cos, sin] = [Math.cos, Math.sin].map((f) => f(((degrees ?? 0) * Math.PI) / 180));
  return [cx + (x - cx) * cos - (y - cy) * sin, cy + (x - cx) * sin + (y - cy) * cos];
}

export function corners({ box, rotation }) {
  const [x, y, width, height] = box;
  const points = [[x, y], [x + width, y], [x + width, y + height], [x, y + height]];
  return rotation ? points.map((point) => turned(point, rotation, centre(box))) : points;
}

export function around(points) {
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  return [x, y, Math.max(...xs) - x, Math.max(...ys) - y];
}

export const bounds = (elements) => around(elements.flatMap(corners));

export function holds({ box, rotation }, point, slack = 0) {
  const local = turned(point, -(rotation ?? 0), centre(box));
  return [0, 1].every((axis) => local[axis] >= box[axis] - slack && local[axis] <= box[axis] + box[axis + 2] + slack);
}

/** Whole units, or finer ones on a small canvas. */
export function rounded(value, page) {
  const steps = 10 ** Math.max(Math.ceil(Math.log10(300 / Math.max(page.width, page.height))), 0);
  return Math.round(value * steps) / steps;
}

/** Its parent, that one's parent, and so on. */
export function ancestors(element, page) {
  const parent = element.parent && page.elements.find((other) => other.id === element.parent);
  return parent ? [parent, ...ancestors(parent, page)] : [];
}

/** These elements and all that lie in them, in paint order. */
export const family = (ids, page) =>
  page.elements.filter((element) => [element, ...ancestors(element, page)].some((own) => ids.includes(own.id)));

/** The nudge that puts one of a box's lines on another's, and the guides that then show. `sides` are shares of it. */
export function snap(box, sides, others, reach) {
  const linesOf = (own, axis, shares) => shares.map((share) => own[axis] + share * own[axis + 2]);
  const [nudge, guides] = [[0, 0], []];
  for (const axis of [0, 1]) {
    let best = null;
    for (const other of others) {
      for (const line of linesOf(other, axis, [0, 0.5, 1])) {
        for (const own of linesOf(box, axis, sides[axis])) {
          if (Math.abs(line - own) < Math.abs(best?.by ?? reach)) best = { by: line - own, line, other };
        }
      }
    }
    if (!best) continue;
    nudge[axis] = best.by;
    const ends = [box, best.other].flatMap((own) => linesOf(own, 1 - axis, [0, 1]));
    guides[axis] = [Math.min(...ends), Math.max(...ends)].map((end) => (axis ? [end, best.line] : [best.line, end]));
  }
  return { nudge, guides };
}
