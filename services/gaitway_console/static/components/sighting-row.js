import { h } from "../core/dom.js";
import { links } from "../core/router.js";
import { headline, stateOf, whoWalked } from "../core/who.js";
import { placeAndTime } from "../core/words.js";
import { icon } from "./icon.js";
import { avatar, badge, twoLines } from "./parts.js";

export function resultAvatar(result) {
  const { tone } = stateOf(result);
  if (whoWalked(result)) return avatar(headline(result), tone);
  const iconName = result.verdict === "unusable" ? "alert" : "person";
  return h("span.avatar", { "data-tone": tone }, icon(iconName));
}

export const lateBadge = ({ late }) => late && badge({ label: "Arrived late", tone: "quiet" });

export function sightingRow(sighting) {
  return h(
    "a.sighting-row",
    { href: links.sighting(sighting.id) },
    resultAvatar(sighting),
    twoLines(headline(sighting), placeAndTime(sighting)),
    h("span.badges", badge(stateOf(sighting)), lateBadge(sighting)),
  );
}
