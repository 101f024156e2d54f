import { colourWalker } from "../../components/candidates.js";
import { comparison } from "../../components/comparison.js";
import { button } from "../../components/controls.js";
import { load } from "../../components/load.js";
import { badge, card, facts, pageHeader } from "../../components/parts.js";
import { resultAvatar } from "../../components/sighting-row.js";
import { toast } from "../../components/toast.js";
import { api, path } from "../../core/api.js";
import { fill, h } from "../../core/dom.js";
import { onEvents } from "../../core/events.js";
import { count, dateTime, number, sentence } from "../../core/format.js";
import { go, links } from "../../core/router.js";
import { may } from "../../core/session.js";
import {
  directionInWords,
  headline,
  kindsInWords,
  lengthInWords,
  stateOf,
} from "../../core/words.js";
import { reviewBar } from "./review.js";

export function sightingPage({ id, signal }) {
  const [top, compared] = [h(".stack"), h("")];
  const whole = h(".stack", top, compared);
  let shownRanking;
  const show = (sighting) => {
    fill(top, header(sighting, signal), reviewBar(sighting, page.reload));
    // While the ranking stands, the replay goes on and is not audited again.
    const ranking = JSON.stringify([sighting.updated_at, sighting.candidates]);
    if (ranking !== shownRanking) fill(compared, comparison(sighting, walkCard(sighting)));
    shownRanking = ranking;
    return colourWalker(whole, sighting);
  };
  const page = load(() => api.get(path`/sightings/${id}`), show);
  onEvents(["review", "update"], (seen) => seen.id === id && page.reload(), signal);
  onEvents(["erasure", "merge"], page.reload, signal);
  return page;
}

function header(sighting, signal) {
  const next = () => goToNext(sighting, signal);
  return pageHeader(headline(sighting), {
    back: { href: links.sightings(), label: "Sightings" },
    lead: resultAvatar(sighting),
    beside: badge(stateOf(sighting)),
    about: `${sighting.camera} · ${dateTime(sighting.started_at)}`,
    actions: may("operator") && button("Next to review", next, { iconName: "next" }),
  });
}

/** The one before it in time, or else the latest. */
async function goToNext({ id, started_at }, signal) {
  for (const until of [started_at, null]) {
    const waiting = { verdict: "match", review: "unreviewed", until, limit: 2 };
    const next = (await api.get("/sightings", waiting)).items.find((each) => each.id !== id);
    if (signal.aborted) return;
    if (next) return go(links.sighting(next.id));
  }
  toast("No other candidate is waiting for a review.");
}

function walkCard({ quality, late, updated_at, method, model_version }) {
  const dropped = Object.entries(quality?.dropped ?? {}).map(
    ([cause, frames]) => `${sentence(cause)}: ${number(frames)}`,
  );
  return card(
    "The walk",
    {},
    facts([
      ["Seen as", quality && kindsInWords(quality.kinds)],
      ["Direction", quality && directionInWords(quality)],
      ["Length", quality && `${lengthInWords(quality)} · ${count(quality.frames, "frame")}`],
      ["Frames left out", dropped.join(", ")],
      ["Arrived", late && "Late: it was held up on the way"],
      ["Matched again", updated_at && `${dateTime(updated_at)}, when the rest arrived`],
      ["Matched with", `The method ${method}, model ${model_version}`],
    ]),
  );
}
