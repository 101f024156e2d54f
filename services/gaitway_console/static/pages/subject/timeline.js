import { load } from "../../components/load.js";
import { badge, card, empty } from "../../components/parts.js";
import { table } from "../../components/table.js";
import { api } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { byName, shortDateTime } from "../../core/format.js";
import { links } from "../../core/router.js";
import { stateOf } from "../../core/who.js";

const PLOTTED = 200;
const LISTED = 5;

const linkTo = (seen) => links.sighting(seen.id, { subject: seen.who.subject });

const COLUMNS = {
  When: (seen) => h("a.row-link", { href: linkTo(seen) }, shortDateTime(seen.started_at)),
  Camera: (seen) => seen.camera,
  State: (seen) => badge(stateOf(seen)),
};

export function timelineCard({ id }) {
  const timeline = load(async () => {
    const { items } = await api.get("/sightings", { subject: id, limit: PLOTTED });
    if (!items.length)
      return empty("camera", "Not seen yet", "Their sightings will appear here, camera by camera.");
    return h(".stack", lanes(items), table(COLUMNS, items.slice(0, LISTED)));
  });
  const all = h("a", { href: links.sightings({ subject: id }) }, "All sightings");
  return card("Timeline", { actions: all }, timeline);
}

/** Plots a lane for each camera. Keyboard users reach the same sightings through the table. */
function lanes(sightings) {
  const firstMs = Date.parse(sightings.at(-1).started_at);
  const spanMs = Math.max(Date.now(), Date.parse(sightings[0].started_at) + 1) - firstMs;
  const dot = (seen) =>
    h("a", {
      href: linkTo(seen),
      tabindex: -1,
      title: `${shortDateTime(seen.started_at)} · ${stateOf(seen).label}`,
      "data-tone": stateOf(seen).tone,
      "--at": (Date.parse(seen.started_at) - firstMs) / spanMs,
    });
  const byCamera = Map.groupBy(sightings, (seen) => seen.camera);
  const lane = (camera) => [h("small", camera), h(".lane", byCamera.get(camera).map(dot))];
  const axis = h(".axis", h("small", shortDateTime(firstMs)), h("small", "Now"));
  const cameras = [...byCamera.keys()].sort(byName);
  return h(".lanes", { "aria-hidden": "true" }, cameras.map(lane), axis);
}
