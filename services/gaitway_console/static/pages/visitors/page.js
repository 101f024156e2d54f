import { button, choice } from "../../components/controls.js";
import { dialog } from "../../components/dialog.js";
import { form } from "../../components/form.js";
import { icon } from "../../components/icon.js";
import { load } from "../../components/load.js";
import { news } from "../../components/news.js";
import { deletionNotice } from "../../components/notices.js";
import { card, empty, pageHeader, twoLines } from "../../components/parts.js";
import { replayGrid } from "../../components/replay-grid.js";
import { toast } from "../../components/toast.js";
import { api, nullIfNotFound, path } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { onEvents } from "../../core/events.js";
import { clock, count, day, shortDateTime } from "../../core/format.js";
import { go, links } from "../../core/router.js";
import { may } from "../../core/session.js";
import { placeInWords, visitorName } from "../../core/words.js";
import { join } from "./join.js";
import { addToSubject, nameVisitor } from "./name.js";
import { visitsInWords, way } from "./parts.js";

const BACK = { href: links.visitors(), label: "Visitors" };
const GONE =
  "They have been named, joined to another visitor or erased, or their sightings have expired.";
/** A longer time between two sightings starts a new line of the way. */
const VISIT_GAP_MS = 15 * 60_000;

export function visitorPage({ id, signal }) {
  let shown;
  const changes = news("Show it as it is now", () => page.reload());
  const show = (visitor) => {
    shown = visitor;
    if (!visitor) return [pageHeader("Visitor", { back: BACK }), empty("search", "Not here", GONE)];
    return h(
      ".stack",
      pageHeader(visitorName(id), {
        back: BACK,
        lead: h("span.avatar", { "data-tone": "warn" }, icon("person")),
        about: `${visitsInWords(visitor)} · first seen ${shortDateTime(visitor.first_seen)}`,
        actions: [changes, actions(visitor, changes.take, signal)],
      }),
      wayCard(visitor),
      walksCard(visitor, changes.take),
    );
  };
  const page = load(() => api.get(path`/visitors/${id}`).catch(nullIfNotFound), show);
  const wasTheirs = (seen) => shown?.way.some((step) => step.sighting === seen.id) ?? false;
  const onSighting = (seen) => (seen.visitor === id) !== wasTheirs(seen) && changes.offer();
  onEvents(["sighting", "update", "review"], onSighting, signal);
  onEvents(["erasure"], (gone) => gone.visitor === id && go(BACK.href), signal);
  return page;
}

function actions(visitor, reload, signal) {
  const { id } = visitor;
  const onClose = (subject) => signal.aborted || go(links.subject(subject.id));
  return [
    may("admin") && [
      button("Name", () => nameVisitor(id, { onClose }), { iconName: "add", kind: "primary" }),
      button("Add to a subject", () => addToSubject(id, { onClose }), { iconName: "people" }),
    ],
    button("Join", () => join(visitor, reload), { iconName: "merge" }),
    may("admin") && button("Erase", () => erase(visitor, signal), { iconName: "erase" }),
  ];
}

function wayCard({ id, way: steps, sightings }) {
  const visits = [];
  steps.forEach((step, place) => {
    const gapMs = Date.parse(step.started_at) - Date.parse(steps[place - 1]?.started_at);
    if (gapMs <= VISIT_GAP_MS) visits.at(-1).push(step);
    else visits.push([step]);
  });
  const link = (step) =>
    h(
      "a",
      { href: links.sighting(step.sighting, { visitor: id }) },
      twoLines(placeInWords(step), clock(step.started_at)),
    );
  const visit = (own) => h(".visit", h("small.muted", day(own[0].started_at)), way(own.map(link)));
  const about = sightings > steps.length && `The latest ${count(steps.length, "sighting")}.`;
  const all = h("a", { href: links.sightings({ visitor: id }) }, "All sightings");
  return card("Their way", { about, actions: all }, visits.toReversed().map(visit));
}

function walksCard(visitor, reload) {
  const entry = (seen, player) => {
    const [place, when] = [placeInWords(seen), shortDateTime(seen.started_at)];
    const link = h("a", { href: links.sighting(seen.id, { visitor: visitor.id }) }, place);
    const label = ["Somebody else", h("span.visually-hidden", `: ${place}, ${when}`)];
    return [
      player.sightingScreen(seen, twoLines(link, when)),
      maySplit && choice("checkbox", "sightings", seen.id, label),
    ];
  };
  const maySplit = visitor.sightings > 1;
  const grid = replayGrid("/sightings", {
    query: () => ({ visitor: visitor.id }),
    entry,
    whenEmpty: () => empty("search", "Not here", GONE),
  });
  const submit = async (values) => {
    const sightings = values.getAll("sightings");
    const split = await api.post(
      path`/visitors/${visitor.id}/split`,
      { sightings },
      { ifUnchanged: visitor },
    );
    toast(["They are now ", h("a", { href: links.visitor(split.id) }, visitorName(split.id)), "."]);
    await reload();
  };
  const about =
    maySplit &&
    "Tick any that are somebody else's. They become one new visitor, and are not linked back.";
  const splitting = form({ fields: grid, action: "Split off", submit });
  splitting.classList.add("splitting");
  return card("Their walks", { about }, splitting);
}

function erase(visitor, signal) {
  const name = visitorName(visitor.id);
  dialog(`Erase ${name}?`, {
    about: "If they walk past again, they are a new visitor.",
    warnings: () =>
      deletionNotice(`their ${count(visitor.sightings, "sighting")}, with frames and snapshots,`),
    action: "Erase for good",
    kind: "danger",
    submit: () => api.delete(path`/visitors/${visitor.id}`, { ifUnchanged: visitor }),
    done: () => {
      toast("Erased.");
      if (!signal.aborted) go(BACK.href);
    },
  });
}
