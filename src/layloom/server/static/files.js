// Opening, uploading, exporting and saving.

import { download, pickFiles, toast } from "./dom.js";
import { resume, resumeSteps } from "./drafts.js";
import { add, setFields } from "./edits.js";
import { pictures } from "./picture.js";
import { request, upload } from "./server.js";
import { commit, job, page, set, state } from "./store.js";

const PICTURES = [".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp", ".tif", ".tiff"];
const FONTS = [".ttf", ".otf", ".ttc", ".otc"];
const COPY = [".txt"];
const isOneOf = (file, suffixes) => suffixes.some((suffix) => file.name.toLowerCase().endsWith(suffix));
const unusable = /[\\/:]/g;

export async function openDesign(key) {
  const design = { ...(await request("GET", `designs/${key}`)), key };
  const edits = resume(design);
  const saved = design.unsaved ? null : design.draft.edits;
  const fresh = { index: 0, selection: [], past: [], future: [], findings: null, graph: null, similar: null, tab: "Design" };
  set({ design, edits, saved, ...fresh, ...resumeSteps(design, edits) });
  if (location.hash !== `#${key}`) history.pushState(null, "", `#${key}`);
}

const openFile = async (file) => openDesign((await upload("designs", file, file.name.replace(unusable, "-"))).key);

export const openExample = async (name) => openDesign((await request("POST", `examples/${name}`)).key);

export function openBlank(domain, width, height) {
  const elements = [{ id: "background", type: "background", box: [0, 0, width, height], color: "#ffffff" }];
  return openFile(new File([JSON.stringify({ version: 1, domain, width, height, elements })], "untitled.json"));
}

/** The name by which the design asks for this file, if it does. */
const wantedAs = (file) =>
  state.design?.pages.flatMap((own) => own.elements).find(({ image }) => image?.split("/").at(-1) === file.name)?.image;

/** Draw the page again, as something that it uses has changed. */
function redraw() {
  pictures.delete(page());
  commit({ ...page() }, { amend: true });
}

async function addPicture(file, id = null) {
  const wanted = !id && wantedAs(file);
  const { name, aspect } = await upload(`designs/${state.design.key}/picture`, file, wanted || file.name.replace(unusable, "-"));
  const width = 0.5 * Math.min(page().width, page().height * aspect);
  if (wanted === name && page().elements.some(({ image }) => image === name)) redraw();
  else if (id) setFields({ image: name, alt: undefined }, [id]);
  else if (wanted !== name || page() !== state.design.pages[state.index]) add("picture", { type: "image", image: name }, [width, width / aspect]);
}

async function shelve(shelf, files) {
  for (const file of files) set({ home: await upload(`uploads/${shelf}`, file, file.name.replace(unusable, "-")) });
  toast(`Added ${files.length > 1 ? `${files.length} files` : files[0].name}.`);
  if (shelf === "assets") set({ uploads: true });
  if (shelf === "fonts" && state.design) redraw();
}

export const unshelve = async (shelf, name) => set({ home: await request("DELETE", `uploads/${shelf}?name=${encodeURIComponent(name)}`) });

/** Each file goes where its kind belongs. A document may come with the pictures that it names. */
export async function takeFiles(files) {
  const others = files.filter((file) => !isOneOf(file, [...PICTURES, ...FONTS, ...COPY]));
  const main = others.find((file) => !isOneOf(file, [".svg"])) ?? others[0];
  for (const [shelf, suffixes] of [["fonts", FONTS], ["assets", COPY]]) {
    const own = files.filter((file) => isOneOf(file, suffixes));
    if (own.length) await shelve(shelf, own);
  }
  if (main) await openFile(main);
  for (const file of files.filter((own) => own !== main && (isOneOf(own, PICTURES) || wantedAs(own)))) {
    if (!state.design) await openBlank("graphic", 1080, 1080);
    await addPicture(file);
  }
}

export const pickDesign = () => pickFiles("", takeFiles);

export const pickPicture = (id = null) =>
  pickFiles([...PICTURES, ".svg"].join(), async (files) => {
    for (const file of files) await addPicture(file, id);
  });

export function pickUploads(shelf, then = () => {}) {
  const suffixes = { fonts: FONTS, assets: [...PICTURES, ".svg", ...COPY], like: state.home.readable }[shelf];
  pickFiles(suffixes.join(), (files) => shelve(shelf, files).then(then));
}

export async function exportAs(format, { edits = state.edits, suffix = "" } = {}) {
  const isOnePage = ["png", "svg", "json"].includes(format) && state.design.pages.length > 1;
  const blob = await job("export", { edits, format, page: isOnePage ? state.index + 1 : null }, { blob: true });
  download(blob, `${state.design.name.replace(/\.\w+$/, "")}${suffix}${isOnePage ? `-${state.index + 1}` : ""}.${format}`);
}

/** A design that was uploaded has no file here to write, so it is downloaded. */
export async function save() {
  const { design, edits } = state;
  if (!design.onDisk) return exportAs(design.format);
  await job("save", edits);
  if (state.design === design) set({ saved: edits });
  toast(`Saved ${design.name}.`);
}
