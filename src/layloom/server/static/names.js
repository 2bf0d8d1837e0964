// What to call an element. Drawing programs write ids such as `text3513-7`, which tell a person nothing.

import { page } from "./store.js";

const GENERIC = /^(|text(box|view)?|tspan|flowroot|g|rect|path|polygon|circle|use|svg|shape|image(view)?|figure|layer|new|object|(content|text)placeholder|googleshapep?)$/i;
const TYPES = { image: "picture", figure: "artwork" };
export const FINDINGS = { overflow: "Text does not fit", overlap: "Overlap", off_canvas: "Off the canvas", contrast: "Low contrast", misaligned: "Nearly aligned", relation: "Broken relation" };
const LONGEST = 28;
const known = new WeakMap();

export const capitalised = (words) => words.replace(/^./, (letter) => letter.toUpperCase());
export const typeOf = ({ type }) => capitalised(TYPES[type] ?? type?.replaceAll("_", " ") ?? "element");

function plainName(element) {
  const isNumbered = element.text ? /\d/ : /\d{3}|\d:\d/;
  if (!GENERIC.test(element.id.replace(/[\d\s_.:;-]/g, "")) && !isNumbered.test(element.id)) return element.id.replaceAll("_", " ").trim() || element.id;
  const words = [...(element.text || element.alt || "").replace(/[\s\p{Co}]+/gu, " ").trim()];
  return words.length > LONGEST ? `${words.slice(0, LONGEST - 1).join("").trim()}…` : words.join("") || typeOf(element);
}

function namesOn(own) {
  const [names, counts] = [new Map(), new Map()];
  for (const element of own.elements) {
    const name = plainName(element);
    counts.set(name, (counts.get(name) ?? 0) + 1);
    names.set(element.id, counts.get(name) > 1 ? `${name} ${counts.get(name)}` : name);
  }
  return names;
}

/** Its id if that says something; otherwise its words, or its type and a number. */
export function nameOf(id) {
  if (!known.has(page())) known.set(page(), namesOn(page()));
  return known.get(page()).get(id) ?? id;
}

/** A message from the server, with names in place of these ids. An id that is a plain word may be just that. */
export function named(message, ids) {
  const codes = ids.filter((id) => /[^a-z]/.test(id) && nameOf(id) !== id).map((id) => id.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const pattern = new RegExp(`(?<![\\w-])(?:${codes.join("|")})(?![\\w-])`, "g");
  return capitalised(codes.length ? message.replace(pattern, (id) => `“${nameOf(id)}”`) : message);
}
