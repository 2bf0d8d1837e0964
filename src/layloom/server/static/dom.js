// Building the interface. Every string becomes a text node or an attribute's value, and never markup.

export const byId = (id) => document.getElementById(id);

function filled(node, properties, children) {
  for (const [key, value] of Object.entries(properties ?? {})) {
    if (key.startsWith("on")) node.addEventListener(key.slice(2), value);
    else if (key.startsWith("aria-") && value != null) node.setAttribute(key, value);
    else if (value != null && value !== false) node.setAttribute(key, value === true ? "" : value);
  }
  node.append(...present(children));
  return node;
}

const present = (children) => children.flat(Infinity).filter(Boolean);

export const h = (tag, properties, ...children) => filled(document.createElement(tag), properties, children);
export const s = (tag, properties, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), properties, children);

/** Replace a panel's content, keeping the focus on the same control. */
export function refill(parent, ...children) {
  const nameOf = (node) => node.getAttribute("aria-label") ?? node.textContent;
  const focused = parent.contains(document.activeElement) ? document.activeElement : null;
  parent.replaceChildren(...present(children));
  if (!focused) return;
  const twin = [...parent.querySelectorAll(focused.localName)].find((node) => nameOf(node) === nameOf(focused));
  twin?.focus({ preventScroll: true });
  if (twin?.localName === "input" && twin.type !== "color") twin.select();
}

const ICONS = {
  text: "M5 7V5h14v2M12 5v14M9 19h6",
  shape: "M4 4h16v16H4z",
  ellipse: "M12 3a9 9 0 1 0 0 18a9 9 0 0 0 0-18z",
  image: "M3 5h18v14H3zM3 16l5-5 5 5 3-3 5 5M15.5 9h.01",
  group: "M3 8V3h5M16 3h5v5M21 16v5h-5M8 21H3v-5M9 9h6v6H9z",
  background: "M4 4h16v16H4zM4 12l8-8M4 20L20 4M12 20l8-8",
  spark: "M11 4l2 6 6 2-6 2-2 6-2-6-6-2 6-2zM19 3v4M17 5h4",
  undo: "M9 14L4 9l5-5M4 9h10a5.5 5.5 0 0 1 0 11h-3",
  redo: "M15 14l5-5-5-5M20 9H10a5.5 5.5 0 0 0 0 11h3",
  lock: "M5 11h14v10H5zM8 11V7a4 4 0 0 1 8 0v4",
  unlock: "M5 11h14v10H5zM8 11V7a4 4 0 0 1 7.8-1.2",
  trash: "M4 7h16M9 7V4h6v3M6 7l1 14h10l1-14",
  close: "M6 6l12 12M18 6L6 18",
  check: "M5 13l4 4L19 7",
  plus: "M12 5v14M5 12h14",
  minus: "M5 12h14",
  down: "M7 10l5 5 5-5",
  download: "M12 4v11M7 11l5 5 5-5M5 20h14",
  upload: "M12 16V5M7 9l5-5 5 5M5 20h14",
  shuffle: "M3 7h4l9 10h5M3 17h4l2.5-2.8M13.5 9.8L16 7h5M18 4l3 3-3 3M18 14l3 3-3 3",
  help: "M12 3a9 9 0 1 0 0 18a9 9 0 0 0 0-18zM9.5 9.5a2.5 2.5 0 1 1 3.5 2.3q-1 .5-1 1.7M12 17h.01",
  search: "M11 4a7 7 0 1 0 0 14a7 7 0 0 0 0-14zM16 16l5 5",
  front: "M12 20V8M7 13l5-5 5 5M5 4h14",
  back: "M12 4v12M7 11l5 5 5-5M5 20h14",
  file: "M6 3h8l5 5v13H6zM14 3v5h5",
  folder: "M3 5h7l2 3h9v11H3z",
  copy: "M9 9h12v12H9zM5 15H3V3h12v2",
};

export const icon = (name) =>
  s("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": true }, s("path", { d: ICONS[name] }));

export const button = (label, action, properties = {}, symbol = null) =>
  h("button", { type: "button", onclick: action, ...properties }, symbol && icon(symbol), label);

export const iconButton = (symbol, label, action, properties = {}) =>
  button("", action, { class: "bare", "aria-label": label, title: label, ...properties }, symbol);

/** `options` are values, or pairs of a value and its words. */
export function select(label, options, value, change) {
  const pairs = options.map((option) => (Array.isArray(option) ? option : [option, option]));
  const items = pairs.map(([own, words]) => h("option", { value: own, selected: own === value }, String(words)));
  return h("select", { "aria-label": label, onchange: (event) => change(event.target.value) }, items);
}

export const empty = (symbol, words, ...more) => h("div", { class: "empty" }, icon(symbol), h("p", {}, words), more);

/** `items` are `[words, action, hint]`. It opens at a point, or under the button that was pressed. */
export function menu(at, items, title = null) {
  const rows = items.filter(Boolean).map(([words, action, hint]) =>
    button([words, hint && h("kbd", {}, hint)], () => (list.hidePopover(), action()), { role: "menuitem" }),
  );
  const step = (event) => {
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    event.stopPropagation();
    if (by) rows.at((rows.indexOf(document.activeElement) + by) % rows.length).focus();
  };
  const ontoggle = (event) => event.newState === "closed" && list.remove();
  const list = h("div", { popover: "auto", role: "menu", onkeydown: step, ontoggle }, title && h("h2", {}, title), rows);
  document.body.append(list);
  list.showPopover();
  const { left, bottom } = at.getBoundingClientRect?.() ?? { left: at.x, bottom: at.y };
  list.style.left = `${Math.min(left, innerWidth - list.offsetWidth - 8)}px`;
  list.style.top = `${Math.min(bottom + 4, innerHeight - list.offsetHeight - 8)}px`;
  rows[0].focus();
}

/** Resolves to the form's data and the button that closed it, or to null. The first action is Enter's. */
export function dialog(title, content, actions = []) {
  const buttons = actions.map((words, rank) => h("button", { class: rank ? "soft" : "primary", value: words }, words));
  const leave = button(actions.length ? "Cancel" : "Close", () => box.close(), { class: "soft" });
  const form = h("form", { method: "dialog" }, h("h2", {}, title), content, h("footer", {}, leave, buttons));
  const box = h("dialog", { "aria-label": title, onkeydown: (event) => event.stopPropagation() }, form);
  document.body.append(box);
  box.showModal();
  return new Promise((resolve) => {
    box.onclose = () => {
      resolve(box.returnValue ? { action: box.returnValue, data: new FormData(form) } : null);
      box.remove();
    };
  });
}

export function toast(words, { bad = false } = {}) {
  const dismiss = iconButton("close", "Dismiss", () => note.remove());
  const note = h("div", { class: `toast row ${bad ? "bad" : ""}`, role: bad && "alert" }, words, dismiss);
  for (const old of byId("toasts").children) if (old.textContent === words) old.remove();
  byId("toasts").append(note);
  setTimeout(() => note.remove(), bad ? 15000 : 4000);
}

export function pickFiles(accept, use) {
  h("input", { type: "file", accept, multiple: true, onchange: (event) => use([...event.target.files]) }).click();
}

export function download(blob, name) {
  const link = h("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}
