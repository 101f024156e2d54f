import { cameraLabel, byCameraLabel } from "../core/cameras.js";
import { h } from "../core/dom.js";
import { shortDateTime } from "../core/format.js";
import { links } from "../core/router.js";
import { stateOf } from "../core/who.js";

/**
 * Plots sightings, given the latest first, in a lane for each camera. `filters` select them in the
 * list. It is hidden from the keyboard, so a page must offer the same sightings in another way.
 */
export function lanes(sightings, filters) {
  const firstMs = Date.parse(sightings.at(-1).started_at);
  const spanMs = Math.max(Date.now(), Date.parse(sightings[0].started_at) + 1) - firstMs;
  const dot = (seen) =>
    h("a", {
      href: links.sighting(seen.id, filters),
      tabindex: -1,
      title: `${shortDateTime(seen.started_at)} · ${stateOf(seen).label}`,
      "data-tone": stateOf(seen).tone,
      "--at": (Date.parse(seen.started_at) - firstMs) / spanMs,
    });
  const byCamera = Map.groupBy(sightings, (seen) => seen.camera);
  const lane = (camera) => [
    h("small", cameraLabel(camera)),
    h(".lane", byCamera.get(camera).map(dot)),
  ];
  const axis = h(".axis", h("small", shortDateTime(firstMs)), h("small", "Now"));
  const cameras = [...byCamera.keys()].sort(byCameraLabel);
  return h(".lanes", { "aria-hidden": "true" }, cameras.map(lane), axis);
}
