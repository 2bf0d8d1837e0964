// What to call an element. Drawing programs write ids such as `text3513-7`, which tell a person nothing.

import { page } from "./store.js";

const GENERIC = /^(|text(box|_?view)?|tspan|flowroot|g|rect|path|polygon|circle|use|svg|shape|image(_?view)?|figure|layer|new|object|(content|text)placeholder)$/i;
const TYPES = { image: "picture", figure: "artwork" };
const LONGEST = 28;
const known = new WeakMap();

export const capitalised = (words) => words.replace(/^./, (letter) => letter.toUpperCase());
export const typeOf = ({ type }) => capitalised(TYPES[type] ?? type?.replaceAll("_", " ") ?? "element");

function plainName(element) {
  if (!GENERIC.test(element.id.replace(/[\d\s_.:;-]/g, "")) && !/\d{3}|\d:\d/.test(element.id)) return element.id;
  const words = [...(element.text || element.alt || "").trim().replace(/\s+/g, " ")];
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

/** A message from the server, with names for the ids that it quotes. */
export const named = (message, ids) => capitalised(ids.reduce((text, id) => text.replaceAll(`'${id}'`, () => `“${nameOf(id)}”`), message));
