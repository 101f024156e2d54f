// Calls the public API. The key goes in a header, never in an address.

import { h } from "./dom.js";
import { Problem } from "./problem.js";
import { session, signOut } from "./session.js";

const TIMEOUT_MS = 30_000;
const UNREACHABLE = "Gaitway cannot be reached. It may be restarting, or the network may be down.";

/** A template tag that URL-encodes each value as one segment of a path. */
export const path = (parts, ...values) => String.raw(parts, ...values.map(encodeURIComponent));

/** Appends a query string. Empty values are left out, and an array repeats its name. */
export function withQuery(address, query = {}) {
  const pairs = Object.entries(query).flatMap(([name, values]) =>
    [values].flat().flatMap((value) => ((value ?? "") === "" ? [] : [[name, value]])),
  );
  return pairs.length ? `${address}?${new URLSearchParams(pairs)}` : address;
}

/**
 * Returns the response, or throws a `Problem`. An action on a record that the page shows passes
 * that record as `ifUnchanged`, so that the server refuses it if the page has gone stale.
 */
export async function send(method, address, options = {}) {
  const { query, body, headers, signal, key, ifUnchanged } = options;
  const isJson = body?.constructor === Object;
  const answer = await fetch(withQuery(`.${address}`, query), {
    method,
    signal,
    body: isJson ? JSON.stringify(body) : body,
    headers: {
      Authorization: `Bearer ${key ?? session.key}`,
      ...(isJson && { "Content-Type": "application/json" }),
      ...(ifUnchanged?.etag && { "If-Match": ifUnchanged.etag }),
      ...headers,
    },
  }).catch(unreachable);
  if (answer.ok) return answer;
  if (answer.status === 401 && !key) signOut("That key no longer works. Sign in with another.");
  throw new Problem(answer.status, await answer.json().catch(() => ({})));
}

function unreachable() {
  throw new Problem(0, { detail: UNREACHABLE });
}

/** Returns the answer's JSON, in which `etag` defaults to the ETag header. */
async function request(method, address, options) {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const answer = await send(method, address, { signal, ...options });
  if (answer.status === 204) return null;
  return { etag: answer.headers.get("ETag"), ...(await answer.json().catch(unreachable)) };
}

export const api = {
  get: (address, query, options) => request("GET", address, { query, ...options }),
  post: (address, body, options) => request("POST", address, { body, ...options }),
  patch: (address, body, options) => request("PATCH", address, { body, ...options }),
  delete: (address, options) => request("DELETE", address, options),
};

/** Returns the items of all pages of a list. */
export async function allItems(address, query) {
  const items = [];
  let cursor;
  do {
    const page = await api.get(address, { ...query, limit: 1000, cursor });
    items.push(...page.items);
    cursor = page.next;
  } while (cursor);
  return items;
}

/** Posts files with no timeout, since a video may take minutes to send and to read. */
export function upload(address, files, options) {
  const body = new FormData();
  for (const file of files) body.append("file", file);
  return api.post(address, body, { ...options, signal: null });
}

export async function download(address, name, options) {
  const answer = await send("GET", address, options);
  const href = URL.createObjectURL(await answer.blob().catch(unreachable));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), TIMEOUT_MS);
}

export function nullIfNotFound(error) {
  if (error.status !== 404) throw error;
  return null;
}
