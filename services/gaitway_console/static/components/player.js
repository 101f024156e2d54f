import { api, unlessGone } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { drawReplay } from "../drawing/replay-scene.js";
import { INKS, stage } from "../drawing/stage.js";
import { Track } from "../drawing/track.js";
import { segments } from "./controls.js";
import { icon } from "./icon.js";
import { load } from "./load.js";
import { empty } from "./parts.js";

const ANGLES = { Angled: 0.5, Side: 0, Front: Math.PI / 2 };
const SPEEDS = { "1×": 1, "½×": 0.5, "¼×": 0.25 };
/** A longer step is a tab that was out of view. */
const LONGEST_STEP_S = 0.25;

/** One clock and one set of controls for any number of replayed walks. */
export class Player {
  #isPlaying = !matchMedia("(prefers-reduced-motion: reduce)").matches;
  #angle = ANGLES.Angled;
  #speed = 1;
  #playedS = 0;
  #tickedS = 0;
  /** Of each screen's walk. */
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

  /** Replays the frames at an address of the API. `ink` is `seen` or `enrolled`. */
  screen(address, caption, ink) {
    const replay = load(async () => {
      const walk = await api.get(address).catch(unlessGone);
      if (!walk) return empty("walk", "No longer kept", "This walk's frames have been deleted.");
      const track = new Track().add(walk.frames, walk.floor);
      const lengthS = Math.max(track.endS - track.startS, 0.01);
      this.#lengthsS.set(replay, lengthS);
      replay.classList.toggle("turnable", track.skeletons.length > 0);
      const momentAt = (nowS) => [this.#tick(nowS), this.#angle];
      return stage("The walk, replayed", momentAt, (pen, size) => {
        const timeS = track.startS + (this.#playedS % lengthS);
        drawReplay(pen, size, track, timeS, { angle: this.#angle, ink: INKS[ink] });
      });
    });
    return h("figure.screen", { "--ink": INKS[ink] }, replay, h("figcaption", caption));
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
