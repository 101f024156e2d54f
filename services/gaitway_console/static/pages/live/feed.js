import { load } from "../../components/load.js";
import { empty } from "../../components/parts.js";
import { sightingRow } from "../../components/sighting-row.js";
import { api } from "../../core/api.js";
import { fill, h } from "../../core/dom.js";
import { isRecent, onEvents } from "../../core/events.js";
import { headline, stateOf } from "../../core/words.js";

const SHOWN = 30;
/** The list is fetched again regularly, since retention deletes sightings without an event. */
const RELOAD_MS = 60_000;

/** The latest sightings, as they arrive. */
export function feed(signal) {
  const list = h("ol");
  /** What the stream says while the list is on its way, which may be newer than the list. */
  let meanwhile = [];
  const ask = () => {
    meanwhile = [];
    return api.get("/sightings", { limit: SHOWN });
  };
  const region = load(ask, ({ items }) => {
    fill(list, items.map(entry));
    for (const news of meanwhile) show(list, ...news);
    return [list, nobodyYet()];
  });
  const onSighting = (...news) => {
    meanwhile = [...meanwhile.slice(-SHOWN), news];
    show(list, ...news);
  };
  onEvents(["sighting", "update", "review"], onSighting, signal);
  onEvents(["erasure", "merge"], region.reload, signal);
  const timer = setInterval(region.reload, RELOAD_MS);
  signal.addEventListener("abort", () => clearInterval(timer));
  return [region, announcer(signal)];
}

/** Announces new sightings to screen readers, which would otherwise read the whole list. */
function announcer(signal) {
  const line = h("p.visually-hidden", { role: "status" });
  const say = (seen) => fill(line, `${stateOf(seen).label}: ${headline(seen)}, at ${seen.camera}`);
  onEvents(["sighting"], (seen) => isRecent(seen) && say(seen), signal);
  onEvents(["erasure"], () => fill(line), signal);
  return line;
}

const nobodyYet = () =>
  empty("walk", "Nobody yet", "A sighting appears here a moment after somebody has walked past.");

const entry = (sighting) => h("li", { "data-id": sighting.id }, sightingRow(sighting));

function show(list, sighting, type) {
  const known = [...list.children].find((item) => item.dataset.id === sighting.id);
  if (known) fill(known, sightingRow(sighting));
  if (known || type !== "sighting") return;
  list.prepend(entry(sighting));
  list.firstChild.classList.add("arriving");
  list.children[SHOWN]?.remove();
}
