// Shows a result's walk beside a candidate's, with the measurements and the ranking.

import { api, allItems, path, nullIfNotFound } from "../core/api.js";
import { cameraLabel } from "../core/cameras.js";
import { h } from "../core/dom.js";
import { links } from "../core/router.js";
import { may } from "../core/session.js";
import { asSubject, isReviewed, whoWalked } from "../core/who.js";
import { directionInWords, nameOf } from "../core/words.js";
import { candidatesCard, colourWalker } from "./candidates.js";
import { evidenceCard } from "./evidence.js";
import { load } from "./load.js";
import { measurementsTable, meanMeasurements } from "./measurements.js";
import { card, empty, twoLines } from "./parts.js";
import { Player } from "./player.js";

const MEASURED =
  "Lengths run between the tracker's joints. Enrolled is the mean of that subject's walks.";

/**
 * `result` is a sighting, or a file's result, whose walk the server does not keep. `onChoose` gets
 * each subject whom the user picks among the candidates.
 *
 * After a review, call the element's `follow(result)`. It turns to who walked, while the walk's own
 * replay goes on and is not audited again.
 */
export function comparison(result, { moreCards, onChoose } = {}) {
  if (!may("operator")) {
    const cards = h(
      ".columns",
      candidatesCard(result),
      h(".stack", evidenceCard(result), moreCards),
    );
    return Object.assign(cards, { follow: (reviewed) => colourWalker(cards, reviewed) });
  }
  let chosen = firstChoice(result);
  const enrolledWalks = async () => (chosen ? comparableWalks(chosen.id, result.quality) : []);

  const player = new Player();
  const enrolled = load(async () => enrolledScreen(player, chosen, await enrolledWalks()));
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
  const ranking = candidatesCard(result, (candidate) => {
    choose(asSubject(candidate));
    onChoose?.(chosen);
  });
  const choose = (subject) => {
    for (const radio of ranking.querySelectorAll("input"))
      radio.checked = radio.value === subject?.id;
    if (subject?.id === chosen?.id) return;
    chosen = subject;
    enrolled.reload();
    measured.reload();
  };
  const follow = (reviewed) => {
    colourWalker(ranking, reviewed);
    choose(firstChoice(reviewed));
  };
  follow(result);
  const screens = h(".screens", result.id && seenScreen(player, result), enrolled);
  const element = h(
    ".columns",
    h(
      ".stack",
      h("section.card.replay", { "aria-label": "Replay" }, screens, player.controls()),
      card("Measurements", { about: MEASURED }, measured),
    ),
    h(".stack", evidenceCard(result), ranking, moreCards),
  );
  return Object.assign(element, { follow });
}

/** Returns who walked, or else the nearest subject unless a person has said that it is nobody. */
function firstChoice(result) {
  const [nearest] = isReviewed(result) ? [] : result.candidates;
  return whoWalked(result) ?? (nearest && asSubject(nearest));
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

function seenScreen(player, sighting) {
  const { quality, camera } = sighting;
  const caption = twoLines("This walk", quality ? directionInWords(quality) : cameraLabel(camera));
  return player.sightingScreen(sighting, caption);
}

function enrolledScreen(player, subject, walks) {
  const walk = walks.at(-1);
  if (!walk) {
    const why = subject ? `${nameOf(subject)} has no such walk now.` : "No subject is chosen.";
    return h(".screen", empty("walk", "Nothing to compare", why));
  }
  const who = h("a", { href: links.subject(subject.id) }, nameOf(subject));
  const caption = twoLines(who, `Enrolled · ${directionInWords(walk.quality)}`);
  return player.screen(path`/subjects/${subject.id}/walks/${walk.id}/frames`, caption, "enrolled");
}
