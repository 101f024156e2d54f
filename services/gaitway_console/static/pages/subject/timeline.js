import { lanes } from "../../components/lanes.js";
import { load } from "../../components/load.js";
import { badge, card, empty } from "../../components/parts.js";
import { table } from "../../components/table.js";
import { h } from "../../core/dom.js";
import { shortDateTime } from "../../core/format.js";
import { links } from "../../core/router.js";
import { stateOf } from "../../core/who.js";
import { placeInWords } from "../../core/words.js";

const LISTED = 5;

const linkTo = (seen) => links.sighting(seen.id, { subject: seen.who.subject });

const COLUMNS = {
  When: (seen) => h("a.row-link", { href: linkTo(seen) }, shortDateTime(seen.started_at)),
  Camera: placeInWords,
  State: (seen) => badge(stateOf(seen)),
};

/** `latest()` resolves to the subject's latest sightings. */
export function timelineCard({ id }, latest) {
  const timeline = load(latest, (items) => {
    if (!items.length)
      return empty("camera", "Not seen yet", "Their sightings will appear here, camera by camera.");
    return h(".stack", lanes(items, { subject: id }), table(COLUMNS, items.slice(0, LISTED)));
  });
  const all = h("a", { href: links.sightings({ subject: id }) }, "All sightings");
  return card("Timeline", { actions: all }, timeline);
}
