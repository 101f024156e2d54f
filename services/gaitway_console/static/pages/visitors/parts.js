// What the list of visitors, a visitor's page and their dialogs all show.

import { icon } from "../../components/icon.js";
import { empty } from "../../components/parts.js";
import { h } from "../../core/dom.js";
import { count, shortDateTime } from "../../core/format.js";

export const visitsInWords = ({ sightings, cameras }) =>
  `${count(sightings, "sighting")} at ${count(cameras.length, "camera")}`;

export const lastSeenInWords = ({ last_seen }) => `Last seen ${shortDateTime(last_seen)}`;

/** Returns the visitor's latest sighting that can be replayed, if there is one. */
export function latestWalk({ way }) {
  const step = way.findLast((each) => each.has_frames);
  return step && { ...step, id: step.sighting };
}

export function visitorScreen(player, visitor, caption) {
  const seen = latestWalk(visitor);
  if (seen) return player.sightingScreen(seen, caption);
  const gone = empty("walk", "No longer kept", "The frames of their walks have been deleted.");
  return h("figure.screen", gone, h("figcaption", caption));
}

/** Shows steps from camera to camera, with arrows between them. */
export const way = (steps) =>
  h(
    "ol.way",
    steps.map((step, place) => h("li", place > 0 && icon("next"), step)),
  );
