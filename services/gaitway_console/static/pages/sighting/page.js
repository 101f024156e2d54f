import { comparison } from "../../components/comparison.js";
import { button, linkButton } from "../../components/controls.js";
import { load } from "../../components/load.js";
import { badge, card, empty, facts, pageHeader } from "../../components/parts.js";
import { resultAvatar } from "../../components/sighting-row.js";
import { toast } from "../../components/toast.js";
import { api, nullIfNotFound, path } from "../../core/api.js";
import { fill, h } from "../../core/dom.js";
import { onEvents } from "../../core/events.js";
import { count, dateTime, number, sentence } from "../../core/format.js";
import { go, links } from "../../core/router.js";
import { may } from "../../core/session.js";
import { headline, stateOf, whoWalked } from "../../core/who.js";
import { directionInWords, kindsInWords, lengthInWords, placeInWords } from "../../core/words.js";
import { newCameraNotice } from "./new-camera.js";
import { reviewBar } from "./review.js";
import { whereElse } from "./where-else.js";

/** The query holds the filters of the list that the sighting was opened from. */
export function sightingPage({ id, query: filters, signal }) {
  const [heading, bar, offer, below] = [h(""), h(""), h(".slot", { role: "status" }), h("")];
  const elsewhere = whereElse(() => sighting, signal);
  const whole = h(".stack", heading, bar, offer, below, elsewhere);
  let sighting, compared, chosen;
  const showBar = () => fill(bar, reviewBar(sighting, chosen, onReviewed, signal));
  // The answer is shown at once, so that a double click does not send the old ETag again.
  const onReviewed = (reviewed) => {
    if (reviewed) show(reviewed);
    page.reload();
  };
  const onChoose = (subject) => {
    chosen = subject;
    showBar();
  };
  const show = (fresh) => {
    if (!fresh) return deleted(sighting, filters, signal);
    const hasChanged = (part) =>
      !sighting || JSON.stringify(part(fresh)) !== JSON.stringify(part(sighting));
    const isRankedAnew = hasChanged((seen) => [seen.updated_at, seen.candidates]);
    if (isRankedAnew) compared = comparison(fresh, { moreCards: walkCard(fresh), onChoose });
    if (isRankedAnew || hasChanged((seen) => [seen.who, seen.reviewed_at])) {
      chosen = whoWalked(fresh);
      compared.follow(fresh);
    }
    sighting = fresh;
    fill(heading, header(sighting, elsewhere.search, filters, signal));
    showBar();
    if (isRankedAnew) fill(below, compared);
    // The offer is a shortcut for "Enrol as…", so it is left out if it cannot be loaded.
    newCameraNotice(fresh, page.reload)
      .catch(() => null)
      .then((shown) => fresh === sighting && fill(offer, shown));
    return whole;
  };
  const page = load(() => api.get(path`/sightings/${id}`).catch(nullIfNotFound), show);
  onEvents(["review", "update"], (seen) => seen.id === id && page.reload(), signal);
  onEvents(["erasure", "merge"], page.reload, signal);
  return page;
}

function header(sighting, search, filters, signal) {
  const { back, actions } = navigation(sighting, filters, signal);
  const maySearch = may("operator") && sighting.verdict !== "unusable";
  return pageHeader(headline(sighting), {
    back,
    actions: [
      visitorLink(sighting),
      maySearch && button("Where else?", search, { iconName: "search" }),
      actions,
    ],
    lead: resultAvatar(sighting),
    beside: badge(stateOf(sighting)),
    about: `${placeInWords(sighting)} · ${dateTime(sighting.started_at)}`,
  });
}

/** A review may delete its sighting, and the reviewer then still needs the way on. */
function deleted(lastShown = {}, filters, signal) {
  return [
    pageHeader("Sighting", navigation(lastShown, filters, signal)),
    empty("search", "Not here", "This sighting has been deleted, or never existed."),
  ];
}

function navigation(sighting, filters, signal) {
  const next = () => goToNext(sighting, filters, signal);
  return {
    back: { href: links.sightings({ ...filters, at: sighting.started_at }), label: "Sightings" },
    actions: may("operator") && button("Next to review", next, { iconName: "next" }),
  };
}

function visitorLink({ visitor }) {
  if (!visitor) return null;
  return may("operator")
    ? linkButton("Open visitor", links.visitor(visitor), { iconName: "route" })
    : linkButton("Their sightings", links.sightings({ visitor }), { iconName: "route" });
}

/** Opens the next older unreviewed sighting that passes the filters, or else the latest. */
async function goToNext({ id, started_at }, filters, signal) {
  const waiting = {
    ...(!filters.cause && !filters.visitor && { verdict: "match" }),
    ...filters,
    review: "unreviewed",
  };
  for (const until of [started_at, filters.until]) {
    const { items } = await api.get("/sightings", { ...waiting, until, limit: 2 });
    const next = items.find((each) => each.id !== id);
    if (signal.aborted) return;
    if (next) return go(links.sighting(next.id, filters));
  }
  const isFiltered = Object.keys(filters).length > 0;
  toast(`Nothing else ${isFiltered ? "that passes your filters " : ""}is waiting for a review.`);
}

function walkCard({ quality, late, updated_at, named_later, method, model_version }) {
  const dropped = Object.entries(quality?.dropped ?? {}).map(
    ([cause, frames]) => `${sentence(cause)}: ${number(frames)}`,
  );
  return card(
    "The walk",
    {},
    facts([
      ["Seen as", quality && kindsInWords(quality.kinds)],
      ["Heading", quality && directionInWords(quality)],
      ["Length", quality && `${lengthInWords(quality)} · ${count(quality.frames, "frame")}`],
      ["Frames left out", dropped.join(", ")],
      ["Arrived", late && "Late: it was held up on the way"],
      ["Matched again", updated_at && `${dateTime(updated_at)}, when the rest arrived`],
      ["Named", named_later && "Afterwards, when more walks had been enrolled"],
      ["Matched with", `The method ${method}, model ${model_version}`],
    ]),
  );
}
