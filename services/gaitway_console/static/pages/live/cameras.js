import { button } from "../../components/controls.js";
import { liveViews } from "../../components/live-view.js";
import { staleSince } from "../../components/notices.js";
import { empty } from "../../components/parts.js";
import { sightingRow } from "../../components/sighting-row.js";
import { cameraLabel, fetchCameras } from "../../core/cameras.js";
import { fill, h } from "../../core/dom.js";
import { isRecent, onEvents } from "../../core/events.js";
import { count, number, percent } from "../../core/format.js";
import { may } from "../../core/session.js";
import { poll } from "../../core/timing.js";
import { kindsInWords } from "../../core/words.js";
import { showCamera } from "./camera-details.js";

const HEALTH_MS = 3000;
const NAMED_FOR_MS = 6000;
const MANY_UNUSABLE = 0.3;

/** Shows a tile for each camera. Tiles are updated in place, so that their views keep playing. */
export async function cameraWall(signal) {
  let cameras = await fetchCameras();
  const stale = { health: null, view: null };
  const noteStale = (part) => (report) => {
    stale[part] = report;
    show();
  };
  const viewOf = may("operator") ? liveViews(signal, noteStale("view")) : () => null;
  const wall = h(".cameras");
  const tiles = new Map();
  const show = () => {
    const names = cameras.map((camera) => camera.name);
    const isKept = (name) => tiles.get(name)?.label === cameraLabel(name);
    if (names.join() !== [...tiles.keys()].join() || !names.every(isKept) || !wall.firstChild) {
      const next = names.map((name) =>
        isKept(name) ? tiles.get(name) : new Tile(name, viewOf(name)),
      );
      tiles.clear();
      names.forEach((name, place) => tiles.set(name, next[place]));
      wall.style.setProperty("--across", Math.min(Math.ceil(Math.sqrt(names.length)), 4) || 1);
      fill(wall, names.length ? [...tiles.values()].map((tile) => tile.element) : noCameras());
    }
    for (const camera of cameras) tiles.get(camera.name).showHealth(camera, stale);
  };
  const refresh = async () => (cameras = await fetchCameras());
  show();
  poll(refresh, {
    everyMs: HEALTH_MS,
    firstAfterMs: HEALTH_MS,
    signal,
    onStale: noteStale("health"),
  });
  const announce = (seen) => isRecent(seen) && tiles.get(seen.camera)?.announce(seen);
  onEvents(["sighting"], announce, signal);
  // Only an update with `updated_at` brings the rest of a walk. Others bring a visitor or a name.
  onEvents(["update"], (seen) => seen.updated_at && announce(seen), signal);
  onEvents(["update", "review"], (seen) => tiles.get(seen.camera)?.correct(seen), signal);
  onEvents(["erasure"], () => tiles.forEach((tile) => tile.announce(null)), signal);
  return wall;
}

function noCameras() {
  const text = [
    ["List your video cameras in a file, and run ", h("code", "gaitway up --cameras cameras.toml")],
    [
      ". For a Kinect, make a camera key under Settings, and run ",
      h("code", "gaitway capture"),
      " beside it.",
    ],
  ];
  return h(".card", empty("camera", "No cameras yet", text));
}

class Tile {
  #camera;
  #status = h("span.status");
  #overlay = h(".overlay");
  #health = h("small.health");
  #latest = h(".latest");
  #latestId;
  #latestTimer;

  constructor(name, view) {
    const details = { iconName: "info", kind: "plain", iconOnly: true };
    this.label = cameraLabel(name);
    this.element = h(
      "section.screen.camera",
      { "aria-label": `Camera ${this.label}` },
      view,
      this.#overlay,
      h(
        "header",
        h("h2", this.label),
        this.#status,
        button(`About ${this.label}`, () => showCamera(this.#camera), details),
      ),
      h("footer", this.#health, this.#latest),
    );
  }

  showHealth(camera, stale) {
    this.#camera = camera;
    const [tone, status] = statusOf(camera, stale);
    this.#status.dataset.tone = tone;
    fill(this.#status, status);
    const rate = camera.fps && `${number(camera.fps)} frames/s`;
    const health = [kindsInWords(camera.kinds), rate, count(camera.walks, "walk")];
    fill(this.#health, health.filter(Boolean).join(" · "));
    fill(this.#overlay, overlayFor(camera, stale));
  }

  announce(sighting) {
    this.#latestId = sighting?.id;
    fill(this.#latest, sighting && [h("small", "Just passed"), sightingRow(sighting)]);
    clearTimeout(this.#latestTimer);
    if (sighting) this.#latestTimer = setTimeout(() => this.announce(null), NAMED_FOR_MS);
  }

  correct(sighting) {
    if (sighting.id === this.#latestId) this.announce(sighting);
  }
}

/** Returns the tone and the text of a tile's status. */
function statusOf({ online, recognisable_subjects, unusable_share, dropped_frames }, stale) {
  if (stale.health) return ["warn", "Status unknown"];
  if (!online) return ["bad", "Offline"];
  if (stale.view) return ["warn", "No live view"];
  if (!recognisable_subjects) return ["warn", "Can recognise nobody"];
  if (unusable_share > MANY_UNUSABLE) return ["warn", `${percent(unusable_share)} unusable`];
  return dropped_frames ? ["warn", "Has dropped frames"] : ["good", "Online"];
}

function overlayFor({ online, problem }, { health, view }) {
  if (!online && !health) return empty("alert", "This camera is not watching", problem);
  const stale = view ?? health;
  if (stale) return empty("alert", staleSince(stale), stale.reason);
  return !may("operator") && empty("camera", "No live view", "It needs an operator's key.");
}
