// Remembers the site's cameras, so that every page can call them by their labels.

import { allItems } from "./api.js";
import { byName } from "./format.js";
import { poll } from "./timing.js";

const REFRESH_MS = 60_000;

let known = new Map();

/** A camera that has no label, or that only recordings have named, goes by its name. */
export const cameraLabel = (name) => known.get(name)?.label || name;

export const byCameraLabel = (a, b) => byName(cameraLabel(a), cameraLabel(b)) || byName(a, b);

/** Returns the cameras as they were last fetched, in the order of their labels. */
export const knownCameras = () => [...known.values()].sort((a, b) => byCameraLabel(a.name, b.name));

export const cameraOptions = (cameras) => cameras.map(({ name }) => [name, cameraLabel(name)]);

export async function fetchCameras() {
  known = new Map((await allItems("/cameras")).map((camera) => [camera.name, camera]));
  return knownCameras();
}

/** Keeps the labels fresh for as long as the page is open. */
export function followCameras() {
  const { signal } = new AbortController();
  // The shell reports an outage.
  poll(fetchCameras, { everyMs: REFRESH_MS, firstAfterMs: REFRESH_MS, signal, onStale() {} });
}
