// Says which cameras know a subject, and offers the shortest way to teach each of the others.

import { button, linkButton } from "../../components/controls.js";
import { enrolSighting } from "../../components/enrol-sighting.js";
import { icon } from "../../components/icon.js";
import { load } from "../../components/load.js";
import { badge, card, twoLines } from "../../components/parts.js";
import { api } from "../../core/api.js";
import { byCameraLabel, cameraLabel, fetchCameras } from "../../core/cameras.js";
import { h } from "../../core/dom.js";
import { count, shortDateTime } from "../../core/format.js";
import { links } from "../../core/router.js";
import { may } from "../../core/session.js";
import { isEnrollable, isReviewed } from "../../core/who.js";

const ABOUT = "A camera does best with one of their walks.";
/** A large site lists only this many of the cameras that have no walk. */
const UNTAUGHT_SHOWN = 6;

/** `latest()` resolves to the subject's latest sightings. */
export function camerasCard(subject, latest, onEnrolled) {
  const request = () => Promise.all([fetchCameras(), enrollable(latest)]);
  const show = ([cameras, sightings]) => {
    const seenAt = Map.groupBy(sightings, (seen) => seen.camera);
    const taught = new Set(subject.cameras.map(({ camera }) => camera));
    const online = new Set(cameras.filter((each) => each.online).map((each) => each.name));
    const worth = (name) => 2 * (name === subject.next_camera) + seenAt.has(name);
    const untaught = [...new Set([...cameras.map((each) => each.name), ...seenAt.keys()])]
      .filter((name) => !taught.has(name))
      .sort((a, b) => worth(b) - worth(a) || byCameraLabel(a, b));
    const row = (camera, walks) => {
      const isNext = camera === subject.next_camera;
      const [about, step] =
        walks && !isNext ? [] : nextStep(subject, camera, seenAt.get(camera), onEnrolled);
      return h(
        "li",
        h(
          "span.avatar",
          { "data-tone": walks ? "good" : "quiet" },
          icon(walks ? "check" : "camera"),
        ),
        twoLines(cameraLabel(camera), [
          walks ? count(walks, "walk") : "No walk",
          about && `\n${about}`,
        ]),
        isNext && badge({ label: "Would help most", tone: "info" }),
        step ?? (about === null && online.has(camera) && captureLink(subject, camera)),
      );
    };
    const unplaced = subject.cameras.reduce((left, each) => left - each.walks, subject.walks);
    const more = untaught.length - UNTAUGHT_SHOWN;
    return h(
      ".stack.tight",
      h(
        "ol.camera-list",
        subject.cameras.map(({ camera, walks }) => row(camera, walks)),
        untaught.slice(0, UNTAUGHT_SHOWN).map((camera) => row(camera, 0)),
      ),
      !taught.size && !untaught.length && h("p.muted", "This site has no cameras yet."),
      more > 0 && h("p.muted", `And ${count(more, "more camera")} with no walk.`),
      unplaced > 0 && h("p.muted", `No camera was named for ${count(unplaced, "walk")}.`),
    );
  };
  return card("Cameras that know them", { about: ABOUT }, load(request, show));
}

async function enrollable(latest) {
  const [policy, items] = await Promise.all([api.get("/settings"), latest()]);
  return items.filter((seen) => isEnrollable(seen, policy));
}

/** Returns a remark and a control. Only a walk that a person has confirmed is enrolled unseen. */
function nextStep(subject, camera, sightings = [], onEnrolled) {
  const seen = sightings.find(isReviewed) ?? sightings[0];
  if (!seen) return [null, null];
  const when = shortDateTime(seen.started_at);
  if (!isReviewed(seen)) {
    const href = links.sighting(seen.id, { subject: subject.id, camera });
    return [`A candidate at ${when}`, linkButton("Review it", href)];
  }
  const add = async () => onEnrolled(await enrolSighting(subject, seen));
  const style = { iconName: "add", fullLabel: `Add it: the sighting at ${cameraLabel(camera)}` };
  return [`Confirmed at ${when}`, may("admin") && button("Add it", add, style)];
}

const captureLink = ({ id }, camera) =>
  may("admin") && linkButton("Walk past it", links.capture(id, { camera }), { kind: "plain" });
