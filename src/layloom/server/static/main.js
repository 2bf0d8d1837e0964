// The start page, and choosing between it and the editor.

import { button, byId, dialog, h, iconButton, refill, toast } from "./dom.js";
import { openBlank, openDesign, openExample, pickDesign, takeFiles } from "./files.js";
import "./panels.js";
import { Problem, request } from "./server.js";
import { set, state, watch } from "./store.js";
import "./toolbar.js";

const EXAMPLES = { poster: "Poster", screen: "App screen", slide: "Slide, in need of a tidy" };
const BLANKS = [["Square post", "graphic", 1080, 1080], ["Poster", "graphic", 1080, 1350], ["Slide", "slide", 1280, 720], ["App screen", "ui", 360, 640]];

async function forget({ key, name }) {
  const words = `Edits to ${name} that you have not saved or exported will be lost. Your own file stays as it is.`;
  if (!(await dialog("Remove this draft?", h("p", {}, words), ["Remove"]))) return;
  set({ home: { ...state.home, ...(await request("DELETE", `designs/${key}`)) } });
  showHome();
}

function showHome() {
  const { examples, recent } = state.home;
  const example = (name) => button([h("span", {}, h("img", { src: `editor/examples/${name}`, alt: "" })), EXAMPLES[name] ?? name], () => openExample(name), { class: "card" });
  const blank = ([name, domain, width, height]) =>
    button([h("span", {}, h("i", { style: `aspect-ratio: ${width} / ${height}` })), name], () => openBlank(domain, width, height), { class: "card blank", "aria-label": `Blank ${name.toLowerCase()}` });
  const draft = (item) =>
    h(
      "li",
      { class: "row" },
      button([h("span", { class: "clip" }, item.name), h("span", { class: "quiet" }, new Date(item.time * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" }))], () => openDesign(item.key), { class: "grow" }),
      iconButton("trash", `Remove the draft of ${item.name}`, () => forget(item)),
    );
  set({ design: null, edits: { pages: {}, templates: null } });
  document.title = "Layloom";
  refill(
    byId("home"),
    h("header", { class: "row" }, h("img", { src: "static/icon.svg", alt: "", width: 52 }), h("div", {}, h("h1", {}, "Layloom"), h("p", { class: "quiet" }, "Say what must hold, and ask for the rest: layout, type, colour and other formats."))),
    h("section", { class: "opener" }, button("Open a design…", pickDesign, { class: "primary" }, "upload"), h("p", { class: "quiet" }, "or drop one here: SVG, PowerPoint, JSON, a Figma export or an Android screen dump")),
    h("section", {}, h("h2", {}, "Start from an example"), h("div", { class: "cards" }, examples.map(example))),
    h("section", {}, h("h2", {}, "Or from a blank canvas"), h("div", { class: "cards" }, BLANKS.map(blank))),
    recent.length > 0 && h("section", {}, h("h2", {}, "Recent drafts"), h("ul", {}, recent.map(draft))),
  );
  [byId("home").hidden, byId("editor").hidden] = [false, true];
}

async function route() {
  set({ home: await request("GET", "home") });
  const key = location.hash.slice(1) || state.home.first;
  if (key && key === state.design?.key) return;
  if (!/^[0-9a-f]+$/.test(key)) return showHome();
  history.replaceState(history.state, "", `#${key}`);
  await openDesign(key).catch((error) => {
    showHome();
    throw error;
  });
}

watch(["design"], () => ([byId("home").hidden, byId("editor").hidden] = [true, false]));

addEventListener("unhandledrejection", (event) => {
  if (event.reason instanceof Problem) event.preventDefault();
  toast(event.reason?.message ?? String(event.reason), { bad: true });
});
addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  byId("drop").hidden = false;
});
addEventListener("dragleave", (event) => event.relatedTarget || (byId("drop").hidden = true));
addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  byId("drop").hidden = true;
  takeFiles([...event.dataTransfer.files]);
});
addEventListener("hashchange", route);
route();
