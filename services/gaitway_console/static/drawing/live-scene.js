import { drawTrail, drawFigure } from "./figure.js";
import { boxOf, drawMask, drawMaskInset } from "./mask.js";
import { drawFieldOfView, drawFloor } from "./room.js";
import { between, hasFloor, mean, minus, plus, projector } from "./space.js";
import { COLOURS } from "./canvas.js";
import { Track } from "./track.js";

/** Frames come in bursts, so they are buffered for this long and played at their own pace. */
const DELAY_S = 0.5;
const LONGEST_DELAY_S = 1.5;
const KEPT_S = 4;
const TRAIL_AGO_S = [1.5, 1, 0.5];
const FADE_S = 0.3;
/** The picture fills this share of the canvas's height, which leaves room for the captions. */
const PICTURE_SHARE = 0.65;

const VIEW = { yaw: 1.15, pitch: 0.22 };
/** The viewpoint follows people who are farther than this from the middle of the view. */
const ROOM_M = 1.7;
const APART_M = 1;

/** Buffers and draws what one camera sees. */
export class LiveScene {
  #tracks = new Map();
  /** Adding this to the browser's clock gives the sensor time that is being played. */
  #offsetS = -Infinity;
  #floor = null;
  #target = [0, 0.85, 3];
  /** Only the part of the picture in which people have walked is shown. */
  #walkedPx = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };

  /** Takes one item of `/cameras/live`. */
  add({ frames, floor }, nowS) {
    const newestS = frames.at(-1).time_s;
    const delayS = newestS - (nowS + this.#offsetS);
    if (delayS < 0 || delayS > LONGEST_DELAY_S) this.#offsetS = newestS - DELAY_S - nowS;
    this.#floor = floor;
    for (const [body, track] of this.#tracks) {
      track.forgetBefore(newestS - KEPT_S);
      // A track from the future means that the sensor's clock has been set back.
      if (track.endS === -Infinity || track.endS > newestS + DELAY_S) this.#tracks.delete(body);
    }
    for (const [body, own] of Map.groupBy(frames, (frame) => frame.body)) {
      this.#tracks.set(body, (this.#tracks.get(body) ?? new Track()).add(own, floor));
    }
  }

  isEmptyAt(nowS) {
    const timeS = nowS + this.#offsetS;
    return ![...this.#tracks.values()].some((track) => track.poseAt(timeS) || track.maskAt(timeS));
  }

  /** Returns how many people it drew. */
  paint(context, size, nowS) {
    const timeS = nowS + this.#offsetS;
    const tracks = [...this.#tracks.values()];
    const posed = tracks.filter((track) => track.poseAt(timeS));
    const masks = tracks.map((track) => track.maskAt(timeS)).filter(Boolean);
    if (masks.length && !tracks.some((track) => track.skeletons.length)) {
      for (const track of tracks.filter((each) => each.maskAt(timeS))) {
        for (const agoS of TRAIL_AGO_S) {
          const earlier = track.maskAt(timeS - agoS);
          if (earlier) this.#paintInPicture(context, size, earlier, 0.1 / agoS);
        }
      }
      for (const mask of masks) this.#paintInPicture(context, size, mask);
      return masks.length;
    }
    this.#paintRoom(context, size, posed, timeS);
    masks.forEach((mask, place) => drawMaskInset(context, size, mask, COLOURS.seen, place));
    return posed.length;
  }

  #paintRoom(context, size, tracks, timeS) {
    const placed = tracks.filter((track) => track.hasPlace);
    if (placed.length) this.#follow(mean(placed.map((track) => track.centreAt(timeS))));
    const pixelsPerM = Math.min(size.height / 2.6, size.width / 3.7);
    const project = projector(size, { ...VIEW, target: this.#target, pixelsPerM });
    drawFloor(context, project, this.#target);
    if (hasFloor(this.#floor)) drawFieldOfView(context, project);
    const opacityOf = (track) => Math.min(1, Math.max(0, 1 - (timeS - track.endS) / FADE_S));
    const unplaced = tracks.filter((track) => !track.hasPlace);
    unplaced.forEach((track, place) => {
      const spot = this.#inRow(place - (unplaced.length - 1) / 2);
      const pose = track.poseAt(timeS).map((joint) => joint && plus(joint, spot));
      drawFigure(context, project, pose, COLOURS.seen, opacityOf(track));
    });
    for (const track of placed) {
      const opacity = opacityOf(track);
      for (const agoS of TRAIL_AGO_S) {
        const earlier = track.poseAt(timeS - agoS);
        if (earlier) drawTrail(context, project, earlier, COLOURS.seen, (0.05 / agoS) * opacity);
      }
      drawFigure(context, project, track.poseAt(timeS), COLOURS.seen, opacity);
    }
  }

  /** Returns a spot on the floor, in a row across the view, for a body that has no place. */
  #inRow(place) {
    const [x, , z] = this.#target;
    const acrossM = place * APART_M;
    return [x - acrossM * Math.cos(VIEW.yaw), 0, z + acrossM * Math.sin(VIEW.yaw)];
  }

  #follow([x, , z]) {
    const wanted = [x, this.#target[1], z];
    const awayM = Math.hypot(...minus(wanted, this.#target));
    if (awayM > ROOM_M) this.#target = between(this.#target, wanted, 0.2 * (1 - ROOM_M / awayM));
  }

  #paintInPicture(context, size, mask, opacity) {
    const [left, top, width, height] = boxOf(mask);
    if (!height) return;
    const [x, bottom] = [left + width / 2, top + height];
    const area = this.#walkedPx;
    area.left = Math.min(area.left, x - height / 2);
    area.right = Math.max(area.right, x + height / 2);
    area.top = Math.min(area.top, top);
    area.bottom = Math.max(area.bottom, bottom);
    const scale = Math.min(
      size.width / (area.right - area.left),
      (PICTURE_SHARE * size.height) / (area.bottom - area.top),
    );
    drawMask(context, mask, COLOURS.seen, {
      x: size.width / 2 + (x - (area.left + area.right) / 2) * scale,
      bottom: size.height / 2 + (bottom - (area.top + area.bottom) / 2) * scale,
      height: height * scale,
      opacity,
    });
  }
}
