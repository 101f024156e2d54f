import { h } from "../core/dom.js";
import { recently } from "../core/format.js";
import { links } from "../core/router.js";
import { headline, stateOf, walkerOf } from "../core/words.js";
import { icon } from "./icon.js";
import { avatar, badge, twoLines } from "./parts.js";

export function resultAvatar(result) {
  const { tone } = stateOf(result);
  if (walkerOf(result)) return avatar(headline(result), tone);
  const picture = result.verdict === "unusable" ? "alert" : "person";
  return h("span.avatar", { "data-tone": tone }, icon(picture));
}

export function sightingRow(sighting) {
  const where = `${sighting.camera} · ${recently(sighting.started_at)}`;
  return h(
    "a.sighting-row",
    { href: links.sighting(sighting.id) },
    resultAvatar(sighting),
    twoLines(headline(sighting), sighting.late ? `${where} · arrived late` : where),
    badge(stateOf(sighting)),
  );
}
