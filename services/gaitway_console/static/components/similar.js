// Shows the answer to "where else was this person?".

import { h } from "../core/dom.js";
import { percent, shortDateTime } from "../core/format.js";
import { links } from "../core/router.js";
import { headline, stateOf } from "../core/who.js";
import { placeInWords } from "../core/words.js";
import { lanes } from "./lanes.js";
import { badge, empty, notice, twoLines } from "./parts.js";
import { Player } from "./player.js";

export const SIMILAR_SHOWN = 8;

const isLikely = ({ same }) => same >= 0.5;

/** Gives the chance that it is the same person, and never rounds it to a certainty. */
export function samenessBadge({ same }) {
  const chance =
    same > 0.99
      ? `Over ${percent(0.99)}`
      : same < 0.01
        ? `Under ${percent(0.01)}`
        : percent(Number(same.toFixed(2)));
  return badge({ label: `${chance} likely`, tone: isLikely({ same }) ? "info" : "quiet" });
}

const NONE_SAME =
  "Probably none of the held sightings shows this person. These are only the nearest.";

/** `items` come from a search, the likeliest first. `actionsFor(sighting)` adds buttons to each. */
export function similarSightings(items, actionsFor) {
  if (!items.length)
    return empty("search", "Nothing to compare with", "No other walk of this kind is held.");
  const player = new Player();
  const entry = (item) => {
    const seen = item.sighting;
    const place = h("a", { href: links.sighting(seen.id) }, placeInWords(seen));
    return h(
      "li.stack.tight",
      player.sightingScreen(seen, twoLines(place, shortDateTime(seen.started_at))),
      h(".row.spread", twoLines(headline(seen), stateOf(seen).label), samenessBadge(item)),
      actionsFor?.(seen),
    );
  };
  const same = items.filter(isLikely).map((item) => item.sighting);
  same.sort((a, b) => Date.parse(b.started_at) - Date.parse(a.started_at));
  return h(
    ".stack",
    same.length ? lanes(same) : notice("quiet", NONE_SAME),
    player.controls(),
    h("ol.tracks", items.map(entry)),
  );
}
