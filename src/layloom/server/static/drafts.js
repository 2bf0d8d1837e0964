// Keeping edits. Each goes to the browser's storage at once, and is dropped from there when the server has it.

import { dialog, h } from "./dom.js";
import { Problem, latest, parse, request } from "./server.js";
import { set, state, watch } from "./store.js";

const RETRY_MS = 2000;
const slot = (design) => `layloom.unsent.${design.key}`;
const newWriter = () => Math.random().toString(36).slice(2);

/** The edits to resume with: the server's, unless this browser holds later ones that never reached it. */
export function resume(design) {
  const unsent = parse(localStorage.getItem(slot(design)));
  const { revision, edits } = unsent ?? design.draft;
  Object.assign(design, { revision, writer: unsent?.writer ?? newWriter(), sent: design.draft.edits, wanted: edits });
  return edits;
}

/** What can be undone and redone. The tab's history keeps it, with what its versions share, for as long as the tab lasts. */
export function resumeSteps(design, edits) {
  const { key, edits: last, ...steps } = history.state ?? {};
  return key === design.key && JSON.stringify(last) === JSON.stringify(edits) ? steps : {};
}

watch(["edits", "index"], () => {
  const { design, edits, past, future, index } = state;
  try {
    history.replaceState({ key: design.key, edits, past, future, index }, "");
  } catch {
    // Browsers limit its size and rate. What is left there is of other edits, and is not resumed.
  }
});

const draftOf = (design) => ({ edits: design.wanted, revision: design.revision, writer: design.writer });

function remember(design) {
  try {
    if (design.wanted === design.sent) localStorage.removeItem(slot(design));
    else localStorage.setItem(slot(design), JSON.stringify(draftOf(design)));
  } catch {
    localStorage.removeItem(slot(design)); // It is full. An older draft must not come back in place of this one.
  }
}

const send = latest(async () => {
  const { design } = state;
  if (!design || design.wanted === design.sent) return;
  const draft = draftOf(design);
  try {
    design.revision = (await request("PUT", `designs/${design.key}/draft`, draft, { quiet: true })).revision;
    design.sent = draft.edits;
    remember(design);
    set({ stored: true });
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    set({ stored: false });
    if (error.status === 409) await settle(design);
    else if (error.status === 0 || error.status >= 500) setTimeout(send, RETRY_MS);
    else throw error;
  }
});

async function settle(design) {
  const words = "This design was also edited in another tab. Only one version can go on.";
  const choice = await dialog("Two versions", h("p", {}, words), ["Keep this one", "Load the other"]);
  if (choice?.action === "Keep this one") {
    design.revision = (await request("GET", `designs/${design.key}`)).draft.revision;
    send();
  } else if (choice) {
    design.wanted = design.sent;
    remember(design);
    location.reload();
  }
}

watch(["edits", "design"], () => {
  state.design.wanted = state.edits;
  remember(state.design);
  send();
});

addEventListener("beforeunload", (event) => {
  const { design } = state;
  if (design && design.wanted !== design.sent && !localStorage.getItem(slot(design))) event.preventDefault();
});
