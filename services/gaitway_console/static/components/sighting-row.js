import { h } from "../core/dom.js";
import { shortDateTime } from "../core/format.js";
import { links } from "../core/router.js";
import { headline, stateOf, walkerOf } from "../core/words.js";
import { icon } from "./icon.js";
import { avatar, badge, twoLines } from "./parts.js";

export function resultAvatar(result) {
  const { tone } = stateOf(result);
  if (walkerOf(result)) return avatar(headline(result), tone);
  const iconName = result.verdict === "unusable" ? "alert" : "person";
  return h("span.avatar", { "data-tone": tone }, icon(iconName));
}

export function sightingRow(sighting) {
  const where = `${sighting.camera} · ${shortDateTime(sighting.started_at)}`;
  return h(
    "a.sighting-row",
    { href: links.sighting(sighting.id) },
    resultAvatar(sighting),
    twoLines(headline(sighting), sighting.late ? `${where} · arrived late` : where),
    badge(stateOf(sighting)),
  );
}
