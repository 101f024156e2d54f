import { isPoint, SPINE } from "./joints.js";
import { between, roomTransform, mean } from "./space.js";

/** A body is not drawn across a longer gap in its frames. */
const GAP_S = 0.35;
/** This many frames are enough to estimate the vertical. */
const FRAMES_TO_LEVEL = 300;

/** Holds one body's frames, in the API's frame format, and interpolates between them. */
export class Track {
  skeletons = [];
  masks = [];
  #level;
  #levelledOn = 0;

  /** Appends frames, which must be in time order. Those older than the newest held are skipped. */
  add(frames, floor) {
    const newer = (held) =>
      frames.filter(({ time_s }) => time_s > (held.at(-1)?.time_s ?? -Infinity));
    this.skeletons = this.skeletons.concat(
      newer(this.skeletons).filter((f) => f.joints?.some(isPoint)),
    );
    this.masks = this.masks.concat(newer(this.masks).filter((frame) => frame.mask));
    const sample = this.skeletons.slice(0, FRAMES_TO_LEVEL);
    if (sample.length > this.#levelledOn) {
      this.#level = roomTransform(
        floor,
        sample.map((frame) => frame.joints),
      );
      this.#levelledOn = sample.length;
    }
    return this;
  }

  forgetBefore(timeS) {
    this.skeletons = this.skeletons.filter((frame) => frame.time_s >= timeS);
    this.masks = this.masks.filter((frame) => frame.time_s >= timeS);
  }

  /** Some trackers, such as MediaPipe, measure from the hips, and never say where the body is. */
  get hasPlace() {
    return !this.skeletons[0]?.joints[SPINE.base]?.every((metres) => Math.abs(metres) < 0.05);
  }

  get startS() {
    return Math.min(...[this.skeletons, this.masks].map((held) => held[0]?.time_s ?? Infinity));
  }

  get endS() {
    return Math.max(
      ...[this.skeletons, this.masks].map((held) => held.at(-1)?.time_s ?? -Infinity),
    );
  }

  /** Returns the joints in room coordinates, each null if missing, or null if nobody was seen. */
  poseAt(timeS) {
    const [before, after] = around(this.skeletons, timeS);
    if (!before) return null;
    const share = after ? (timeS - before.time_s) / (after.time_s - before.time_s) : 0;
    return before.joints.map((joint, place) => {
      if (!isPoint(joint)) return null;
      const next = after?.joints[place];
      return this.#level(isPoint(next) ? between(joint, next, share) : joint);
    });
  }

  /** Returns the centre of the body, or null. */
  centreAt(timeS) {
    const pose = this.poseAt(timeS);
    return pose && mean(pose.filter(Boolean));
  }

  maskAt(timeS) {
    return around(this.masks, timeS)[0]?.mask ?? null;
  }
}

/** Returns the frames just before and after a time, each null if it is over `GAP_S` away. */
function around(frames, timeS) {
  let [low, high] = [0, frames.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (frames[middle].time_s <= timeS) low = middle + 1;
    else high = middle;
  }
  const ifNear = (frame) => (Math.abs(frame?.time_s - timeS) <= GAP_S ? frame : null);
  return [ifNear(frames[low - 1]), ifNear(frames[low])];
}
