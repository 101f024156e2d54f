// Pages live after the `#`, so the server needs no route for them and sees no subject's id.

import { path, withQuery } from "./api.js";

export const links = {
  /** `filters` are those of the list that the sighting is opened from. */
  sighting: (id, filters) => withQuery(path`#/sightings/${id}`, filters),
  sightings: (filters) => withQuery("#/sightings", filters),
  subject: (id) => path`#/subjects/${id}`,
  subjects: (filters) => withQuery("#/subjects", filters),
  capture: (id, options) => withQuery(path`#/subjects/${id}/capture`, options),
  visitor: (id) => path`#/visitors/${id}`,
  visitors: (filters) => withQuery("#/visitors", filters),
  alerts: (filters) => withQuery("#/alerts", filters),
  rules: () => "#/alerts/rules",
  whereElse: () => "#/match?ask=where",
  retention: () => "#/settings/retention",
  audit: (filters) => withQuery("#/settings/audit", filters),
};

export function go(link) {
  location.hash = link;
}

/** Builds the current page again, from fresh data. */
export const reloadPage = () => dispatchEvent(new HashChangeEvent("hashchange"));

/** Keeps a page's filters in its address, with no new step in the history. */
export function rememberQuery(query) {
  history.replaceState(null, "", withQuery(location.hash.split("?")[0], query));
}

/**
 * Returns the address's route, with its `query` and with the part that matched `*` as `id`.
 * `repeated` names a parameter that the query gives more than once.
 */
export function currentRoute(routes) {
  const [, place, search] = location.hash.match(/^#?([^?]*)\??(.*)$/s);
  const parameters = new URLSearchParams(search);
  const query = Object.fromEntries(parameters);
  const repeated = Object.keys(query).find((name) => parameters.getAll(name).length > 1);
  for (const route of routes) {
    const found = (place || "/").match(`^${route.at.replace("*", "([^/]+)")}$`);
    if (found) return { ...route, query, repeated, id: decoded(found[1] ?? "") };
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
