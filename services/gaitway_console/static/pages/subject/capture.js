// Enrols at a camera: each walk that the camera captures is replayed for the admin to pick.

import { button, field, linkButton, select } from "../../components/controls.js";
import { enrolSighting } from "../../components/enrol-sighting.js";
import { adviceNotices, enrolmentReport } from "../../components/enrolment-report.js";
import { liveViews } from "../../components/live-view.js";
import { load } from "../../components/load.js";
import { staleNotice } from "../../components/notices.js";
import { card, empty, notice, pageHeader, twoLines } from "../../components/parts.js";
import { Player } from "../../components/player.js";
import { api, path } from "../../core/api.js";
import { cameraOptions, fetchCameras } from "../../core/cameras.js";
import { fill, h } from "../../core/dom.js";
import { onEvents } from "../../core/events.js";
import { clock } from "../../core/format.js";
import { links } from "../../core/router.js";
import { whoWalked } from "../../core/who.js";
import { nameOf, walkInWords } from "../../core/words.js";

const OTHERS_PASS = "Others may pass too. Enrol only the walks that you saw this person make.";
const ONLY_COUNTED =
  "This site only counts passers-by, so the walk of somebody not yet recognised is not kept " +
  "and cannot be picked. Enrol from files, or keep passers-by for a while under Settings.";

const NO_FRAMES =
  "This site keeps no frames of live walks, so none can be replayed or enrolled here. " +
  "Enrol from files, or keep frames for a while under Settings.";

export function capturePage({ id, query, signal }) {
  return load(async (reload) => {
    const [subject, cameras, policy, latest] = await Promise.all([
      api.get(path`/subjects/${id}`),
      fetchCameras(),
      api.get("/settings"),
      api.get("/sightings", { limit: 50 }),
    ]);
    const online = cameras.filter((camera) => camera.online);
    // These walks ended before the page opened, though their events may still arrive.
    const earlier = new Set(latest.items.map((seen) => seen.id));
    const again = button("Look again", reload, { iconName: "refresh" });
    return h(
      ".stack",
      pageHeader("Enrol at a camera", {
        back: { href: links.subject(id), label: nameOf(subject) },
        about: `Ask ${nameOf(subject)} to walk past now, at their usual pace, without stopping.`,
        actions: linkButton("Done", links.subject(id)),
      }),
      !policy.frames_hours && notice("warn", NO_FRAMES),
      !policy.passers_by_hours && notice("warn", ONLY_COUNTED),
      online.length
        ? capture(subject, online, query.camera, earlier, signal)
        : h(
            ".card",
            empty("camera", "No camera is online", "Start one, or enrol from files.", again),
          ),
    );
  });
}

function capture(subject, cameras, watched, earlier, signal) {
  const staleness = h(".slot", { role: "status" });
  const viewOf = liveViews(signal, (stale) => fill(staleness, staleNotice(stale)));
  const player = new Player();
  const [view, advice, tracks] = [h(".screen.camera"), h(".stack.tight"), h("ol.tracks")];
  const chooser = select("camera", cameraOptions(cameras), watched);
  const watch = () => fill(view, viewOf(chooser.value));
  const advise = (current) => fill(advice, adviceNotices(current));
  const isAskedFor = (seen) => seen.camera === chooser.value && !seen.late && !earlier.has(seen.id);
  const offer = (seen) =>
    isAskedFor(seen) && place(tracks, trackCard(subject, seen, player, advise));
  chooser.addEventListener("change", watch);
  const hasChanged = ({ id, etag }) =>
    ![undefined, etag].includes(trackOf(tracks, id)?.dataset.etag);
  onEvents(["sighting"], offer, signal);
  onEvents(["update", "review"], (seen) => hasChanged(seen) && offer(seen), signal);
  watch();
  advise(subject);
  const clear = button("Clear", () => fill(tracks), { kind: "plain" });
  return h(
    ".columns.reversed",
    card("Camera", {}, field("Watch", chooser), view, staleness, advice),
    card(
      "Captured walks",
      { about: OTHERS_PASS, actions: clear },
      tracks,
      empty("walk", "Waiting for a walk", "It appears a moment after they leave the view."),
      player.controls(),
    ),
  );
}

const trackOf = (tracks, id) => [...tracks.children].find((each) => each.dataset.id === id);

/** New tracks go last and none moves, so that a click never lands on another person's walk. */
function place(tracks, track) {
  const earlier = trackOf(tracks, track.dataset.id);
  if (!earlier) tracks.append(track);
  else if (!earlier.dataset.enrolled) earlier.replaceWith(track);
}

function trackCard(subject, seen, player, advise) {
  const enrol = async () => {
    const address = path`/subjects/${subject.id}`;
    // This is set first, since the enrolment's own review event may come before its answer.
    track.dataset.enrolled = "yes";
    const enrolment = await enrolSighting(subject, seen).catch((error) => {
      delete track.dataset.enrolled;
      throw error;
    });
    fill(
      outcome,
      enrolmentReport(enrolment, async () => advise(await api.get(address))),
    );
    advise(enrolment);
  };
  const who = whoWalked(seen);
  const outcome = h(
    ".stack.tight",
    who && who.id !== subject.id && notice("warn", `This looks like ${nameOf(who)}.`),
    seen.verdict === "unusable"
      ? notice("warn", seen.reason)
      : button("Enrol this walk", enrol, { iconName: "check" }),
  );
  const about = seen.quality && walkInWords(seen.quality);
  const replay = player.sightingScreen(seen, twoLines(clock(seen.started_at), about));
  const track = h(
    "li.stack.tight.arriving",
    { "data-id": seen.id, "data-etag": seen.etag },
    replay,
    outcome,
  );
  return track;
}
