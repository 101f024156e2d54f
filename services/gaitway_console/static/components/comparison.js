// Shows a result's walk beside a candidate's, with the measurements and the ranking.

import { api, allItems, path, nullIfNotFound } from "../core/api.js";
import { h } from "../core/dom.js";
import { links } from "../core/router.js";
import { may } from "../core/session.js";
import { directionInWords, walkerOf } from "../core/words.js";
import { candidatesCard } from "./candidates.js";
import { evidenceCard } from "./evidence.js";
import { load } from "./load.js";
import { measurementsTable, meanMeasurements } from "./measurements.js";
import { card, empty, twoLines } from "./parts.js";
import { Player } from "./player.js";

const MEASURED =
  "Lengths run between the tracker's joints. Enrolled is the mean of that subject's walks.";

/** `result` is a sighting, or a match's result, whose walk the server does not keep. */
export function comparison(result, ...moreCards) {
  if (!may("operator")) {
    return h(".columns", candidatesCard(result), h(".stack", evidenceCard(result), moreCards));
  }
  const { candidates } = result;
  let chosen = candidates.find((each) => each.subject === walkerOf(result)) ?? candidates[0];
  const enrolledWalks = async () => (chosen ? comparableWalks(chosen.subject, result.quality) : []);

  const player = new Player();
  const enrolled =
    chosen && load(async () => enrolledScreen(player, chosen, await enrolledWalks()));
  // The walk's measurements are fetched only once, since each request for them is audited.
  let own;
  const measured = load(async () => {
    let walks;
    [own, walks] = await Promise.all([own ?? measurementsOf(result), enrolledWalks()]);
    return measurementsTable({
      "This walk": own,
      Enrolled: walks.length && meanMeasurements(walks),
    });
  });
  const choose = (candidate) => {
    chosen = candidate;
    enrolled.reload();
    measured.reload();
  };
  const screens = h(".screens", result.id && seenScreen(player, result), enrolled);
  return h(
    ".columns",
    h(
      ".stack",
      h("section.card.replay", { "aria-label": "Replay" }, screens, player.controls()),
      card("Measurements", { about: MEASURED }, measured),
    ),
    h(".stack", evidenceCard(result), candidatesCard(result, chosen, choose), moreCards),
  );
}

async function measurementsOf({ id, verdict }) {
  if (!id || verdict === "unusable") return null;
  return (await api.get(path`/sightings/${id}/measurements`).catch(nullIfNotFound))?.measurements;
}

/** Returns the subject's walks of the probe's kind, with those in its direction last. */
async function comparableWalks(subject, quality) {
  const walks = (await allItems(path`/subjects/${subject}/walks`).catch(nullIfNotFound)) ?? [];
  if (!quality) return walks;
  const goesAlike = (walk) => walk.quality.direction === quality.direction;
  return walks
    .filter((walk) => walk.quality.kinds.some((kind) => quality.kinds.includes(kind)))
    .sort((a, b) => goesAlike(a) - goesAlike(b));
}

function seenScreen(player, { id, quality, camera }) {
  const caption = twoLines("This walk", quality ? directionInWords(quality) : camera);
  return player.screen(path`/sightings/${id}/frames`, caption, "seen");
}

function enrolledScreen(player, { subject, name }, walks) {
  const walk = walks.at(-1);
  if (!walk)
    return h(".screen", empty("walk", "Nothing to compare", "They have no such walk now."));
  const who = h("a", { href: links.subject(subject) }, name || subject);
  const caption = twoLines(who, `Enrolled · ${directionInWords(walk.quality)}`);
  return player.screen(path`/subjects/${subject}/walks/${walk.id}/frames`, caption, "enrolled");
}
