import { api, nullIfNotFound, path } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { COLOURS, animatedCanvas } from "../drawing/canvas.js";
import { drawReplay } from "../drawing/replay-scene.js";
import { Track } from "../drawing/track.js";
import { segments } from "./controls.js";
import { icon } from "./icon.js";
import { load } from "./load.js";
import { empty } from "./parts.js";
import { snapshot } from "./snapshot.js";

const ANGLES = { Angled: 0.5, Side: 0, Front: Math.PI / 2 };
const SPEEDS = { "1×": 1, "½×": 0.5, "¼×": 0.25 };
/** This caps the jump in a replay after its tab has been hidden. */
const LONGEST_STEP_S = 0.25;

/** Replays any number of walks with one clock and one set of controls. */
export class Player {
  #isPlaying = !matchMedia("(prefers-reduced-motion: reduce)").matches;
  #angle = ANGLES.Angled;
  #speed = 1;
  #playedS = 0;
  #tickedS = 0;
  /** Maps each screen to the length of its walk. */
  #lengthsS = new Map();
  #position = h("input", {
    type: "range",
    min: 0,
    max: 1,
    step: 0.01,
    value: 0,
    "aria-label": "Position in the walk",
    oninput: () => this.#seek(),
  });
  #toggle = h("button.button", { type: "button", onclick: () => this.#play(!this.#isPlaying) });

  /** Replays the frames at an address of the API. `role` is `seen` or `enrolled`. */
  screen(address, caption, role) {
    const replay = load(async () => {
      const walk = await api.get(address).catch(nullIfNotFound);
      if (!walk) return empty("walk", "No longer kept", "This walk's frames have been deleted.");
      const track = new Track().add(walk.frames, walk.floor);
      const lengthS = Math.max(track.endS - track.startS, 0.01);
      this.#lengthsS.set(replay, lengthS);
      replay.classList.toggle("turnable", track.skeletons.length > 0);
      const stateAt = (nowS) => [this.#tick(nowS), this.#angle];
      return animatedCanvas("The walk, replayed", stateAt, (context, size) => {
        const timeS = track.startS + (this.#playedS % lengthS);
        drawReplay(context, size, track, timeS, { angle: this.#angle, colour: COLOURS[role] });
      });
    });
    return h("figure.screen", { "--colour": COLOURS[role] }, replay, h("figcaption", caption));
  }

  /** Replays a sighting, with its snapshot if it has one. */
  sightingScreen(sighting, caption) {
    const screen = this.screen(path`/sightings/${sighting.id}/frames`, caption, "seen");
    screen.append(snapshot(sighting) ?? "");
    return screen;
  }

  controls() {
    this.#play(this.#isPlaying);
    return h(
      ".player-controls",
      this.#toggle,
      this.#position,
      segments("Speed", SPEEDS, (speed) => (this.#speed = speed)),
      segments("View", ANGLES, (angle) => (this.#angle = angle)),
    );
  }

  get #longestS() {
    return Math.max(0, ...this.#lengthsS.values());
  }

  #tick(nowS) {
    for (const screen of this.#lengthsS.keys()) {
      if (!screen.isConnected) this.#lengthsS.delete(screen);
    }
    if (this.#isPlaying && this.#longestS) {
      this.#playedS += Math.min(nowS - this.#tickedS, LONGEST_STEP_S) * this.#speed;
      this.#playedS %= this.#longestS;
      this.#position.value = this.#playedS / this.#longestS;
    }
    this.#tickedS = nowS;
    return this.#playedS;
  }

  #seek() {
    this.#playedS = Math.min(this.#position.value, 0.999) * this.#longestS;
    this.#play(false);
  }

  #play(isPlaying) {
    this.#isPlaying = isPlaying;
    this.#toggle.ariaLabel = isPlaying ? "Pause" : "Play";
    fill(this.#toggle, icon(isPlaying ? "pause" : "play"));
  }
}
