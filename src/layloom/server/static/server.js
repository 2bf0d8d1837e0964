// Talking to the server.

import { byId } from "./dom.js";

/** What the server said was wrong. Left uncaught, it is shown to the person. */
export class Problem extends Error {
  constructor(status, details) {
    super(details.error);
    Object.assign(this, { status, conflict: details.conflict });
  }
}

// A whole number that JavaScript would round, such as another tool's id, goes back as it came.
const exact = (_, value, context) =>
  Math.abs(typeof value === "number" && value) > Number.MAX_SAFE_INTEGER && context ? JSON.rawJSON(context.source) : value;
export const parse = (text) => JSON.parse(text, exact);

let pending = 0;

/** `body` is a file or plain data. `quiet` work shows no progress, and `blob` asks for a file back. */
export async function request(method, path, body, { quiet = false, blob = false } = {}) {
  const isFile = body instanceof Blob;
  const headers = { "content-type": isFile ? "application/octet-stream" : "application/json" };
  byId("progress").hidden = !(pending += !quiet);
  try {
    const reply = await fetch(`editor/${path}`, { method, headers, body: isFile ? body : JSON.stringify(body) });
    if (!reply.ok) throw new Problem(reply.status, await reply.json().catch(() => ({ error: reply.statusText })));
    return blob ? await reply.blob() : parse(await reply.text());
  } catch (error) {
    if (error instanceof TypeError) throw new Problem(0, { error: "The server is not answering. Is layloom serve still running?" });
    throw error;
  } finally {
    byId("progress").hidden = !(pending -= !quiet);
  }
}

export const upload = (path, file, name = file.name) => request("POST", `${path}?name=${encodeURIComponent(name)}`, file);

/** A function that runs `job` now or, if it is running, once more afterwards: only the newest state is worth work. */
export function latest(job) {
  let running = null;
  let again = false;
  return () => {
    again = true;
    running ??= (async () => {
      try {
        while (again) {
          again = false;
          await job();
        }
      } finally {
        running = null;
      }
    })();
    return running;
  };
}
