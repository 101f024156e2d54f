// Calls the public API. The key goes in a header, never in an address.

import { h } from "./dom.js";
import { session, signOut } from "./session.js";

const TIMEOUT_MS = 30_000;
const UNREACHABLE = "Gaitway cannot be reached. It may be restarting, or the network may be down.";

/** An error from the API. Its status is 0 if no answer came. */
export class Problem extends Error {
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }

  get isTransient() {
    return [0, 429, 502, 503, 504].includes(this.status);
  }
}

/** A template tag that URL-encodes each value as one segment of a path. */
export const path = (parts, ...values) => String.raw(parts, ...values.map(encodeURIComponent));

/** Appends a query string. Empty values are left out, and an array repeats its name. */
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

async function request(method, address, options) {
  const answer = await send(method, address, options);
  return answer.status === 204 ? null : answer.json().catch(unreachable);
}

export const api = {
  get: (address, query, options) =>
    request("GET", address, { query, signal: AbortSignal.timeout(TIMEOUT_MS), ...options }),
  post: (address, body, query) => request("POST", address, { body, query }),
  patch: (address, body) => request("PATCH", address, { body }),
  delete: (address) => request("DELETE", address),
};

/** Returns the items of all pages of a list. */
export async function allItems(address) {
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
  setTimeout(() => URL.revokeObjectURL(href), TIMEOUT_MS);
}

export function nullIfNotFound(error) {
  if (error.status !== 404) throw error;
  return null;
}
