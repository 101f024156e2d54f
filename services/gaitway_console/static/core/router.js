// Pages live after the `#`, so the server needs no route for them and sees no subject's id.

import { path, withQuery } from "./api.js";

export const links = {
  sighting: (id) => path`#/sightings/${id}`,
  sightings: (filters) => withQuery("#/sightings", filters),
  subject: (id) => path`#/subjects/${id}`,
  capture: (id) => path`#/subjects/${id}/capture`,
};

export function go(link) {
  location.hash = link;
}

/** Keeps a page's filters in its address, with no new step in the history. */
export function rememberQuery(query) {
  history.replaceState(null, "", withQuery(location.hash.split("?")[0], query));
}

/** Returns the address's route, with its `query` and with the part that matched `*` as `id`. */
export function currentRoute(routes) {
  const [, place, search] = location.hash.match(/^#?([^?]*)\??(.*)$/s);
  const query = Object.fromEntries(new URLSearchParams(search));
  for (const route of routes) {
    const found = (place || "/").match(`^${route.at.replace("*", "([^/]+)")}$`);
    if (found) return { ...route, query, id: decoded(found[1] ?? "") };
  }
  return { query };
}

function decoded(segment) {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}
