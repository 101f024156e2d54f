// The public API, with the key in a header and never in an address.

import { h } from "./dom.js";
import { session, signOut } from "./session.js";

const PATIENCE_MS = 30_000;
const UNREACHABLE = "Gaitway cannot be reached. It may be restarting, or the network may be down.";

/** A refusal in the server's words. The status is 0 where no answer came. */
export class Problem extends Error {
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }

  get mayPass() {
    return [0, 429, 502, 503, 504].includes(this.status);
  }
}

/** A template tag that keeps each value inside its own segment of a path. */
export const path = (parts, ...values) => String.raw(parts, ...values.map(encodeURIComponent));

/** Empty values are left out, and an array repeats its name. */
export function withQuery(address, query = {}) {
  const pairs = Object.entries(query).flatMap(([name, values]) =>
    [values].flat().flatMap((value) => ((value ?? "") === "" ? [] : [[name, value]])),
  );
  return pairs.length ? `${address}?${new URLSearchParams(pairs)}` : address;
}

export async function send(method, address, { query, body, headers, signal, key } = {}) {
  const isJson = body?.constructor === Object;
  const answer = await fetch(withQuery(`.${address}`, query), {
    method,
    signal,
    body: isJson ? JSON.stringify(body) : body,
    headers: {
      Authorization: `Bearer ${key ?? session.key}`,
      ...(isJson && { "Content-Type": "application/json" }),
      ...headers,
    },
  }).catch(unreachable);
  if (answer.ok) return answer;
  if (answer.status === 401 && !key) signOut("That key no longer works. Sign in with another.");
  const { detail } = await answer.json().catch(() => ({}));
  throw new Problem(answer.status, detail ?? `The server answered with ${answer.status}.`);
}

function unreachable() {
  throw new Problem(0, UNREACHABLE);
}

async function ask(method, address, options) {
  const answer = await send(method, address, options);
  return answer.status === 204 ? null : answer.json().catch(unreachable);
}

export const api = {
  get: (address, query, options) =>
    ask("GET", address, { query, signal: AbortSignal.timeout(PATIENCE_MS), ...options }),
  post: (address, body, query) => ask("POST", address, { body, query }),
  patch: (address, body) => ask("PATCH", address, { body }),
  delete: (address) => ask("DELETE", address),
};

/** Every item of a list, however many pages it has. */
export async function everything(address) {
  const items = [];
  let cursor;
  do {
    const page = await api.get(address, { limit: 1000, cursor });
    items.push(...page.items);
    cursor = page.next;
  } while (cursor);
  return items;
}

export function upload(address, files, query) {
  const body = new FormData();
  for (const file of files) body.append("file", file);
  return api.post(address, body, query);
}

export async function download(address, name, query) {
  const answer = await send("GET", address, { query });
  const href = URL.createObjectURL(await answer.blob().catch(unreachable));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), PATIENCE_MS);
}

/** For `.catch`: null for what the server no longer holds. */
export function unlessGone(error) {
  if (error.status !== 404) throw error;
  return null;
}
