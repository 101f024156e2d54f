import { load } from "../../components/load.js";
import { empty } from "../../components/parts.js";
import { sightingRow } from "../../components/sighting-row.js";
import { api } from "../../core/api.js";
import { fill, h } from "../../core/dom.js";
import { isRecent, onEvents } from "../../core/events.js";
import { headline, stateOf } from "../../core/who.js";
import { placeInWords } from "../../core/words.js";

const SHOWN = 30;
/** The list is fetched again regularly, since retention deletes sightings without an event. */
const RELOAD_MS = 60_000;

/** Lists the latest sightings in the order in which they walked, and adds each as it arrives. */
export function feed(signal) {
  const list = h("ol");
  /** Events that come while the list is being fetched may be newer than the list. */
  let meanwhile = [];
  const request = () => {
    meanwhile = [];
    return api.get("/sightings", { limit: SHOWN });
  };
  const showList = ({ items }) => {
    fill(list, items.map(entry));
    for (const event of meanwhile) show(list, ...event);
    return [list, nobodyYet()];
  };
  const region = load(request, showList, { everyMs: RELOAD_MS, signal });
  const onSighting = (...event) => {
    meanwhile = [...meanwhile.slice(-SHOWN), event];
    show(list, ...event);
  };
  onEvents(["sighting", "update", "review"], onSighting, signal);
  onEvents(["erasure", "merge"], region.reload, signal);
  return [region, announcer(signal)];
}

/** Announces new sightings to screen readers, which would otherwise read the whole list. */
function announcer(signal) {
  const line = h("p.visually-hidden", { role: "status" });
  const say = (seen) =>
    fill(line, `${stateOf(seen).label}: ${headline(seen)}, at ${placeInWords(seen)}`);
  onEvents(["sighting"], (seen) => isRecent(seen) && say(seen), signal);
  onEvents(["erasure"], () => fill(line), signal);
  return line;
}

const nobodyYet = () =>
  empty("walk", "Nobody yet", "A sighting appears here a moment after somebody has walked past.");

function entry(sighting) {
  const data = { "data-id": sighting.id, "data-started": Date.parse(sighting.started_at) };
  return h("li", data, sightingRow(sighting));
}

function show(list, sighting, type) {
  const rows = [...list.children];
  const known = rows.find((row) => row.dataset.id === sighting.id);
  if (known) fill(known, sightingRow(sighting));
  if (known || type !== "sighting") return;
  const added = entry(sighting);
  added.classList.add("arriving");
  const older = rows.find((row) => Number(row.dataset.started) <= Number(added.dataset.started));
  list.insertBefore(added, older ?? null);
  list.children[SHOWN]?.remove();
}
