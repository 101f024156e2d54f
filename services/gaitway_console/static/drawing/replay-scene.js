// Draws a recorded walk from a viewpoint that moves with it, so that any two can be compared.

import { drawFigure } from "./figure.js";
import { SIDES } from "./joints.js";
import { drawMask, drawMaskInset } from "./mask.js";
import { drawFloor } from "./room.js";
import { mean, minus, projector } from "./space.js";

const SHOWN_M = 2.5;
const PITCH = 0.16;
/** With less travel than this, as on a treadmill, the heading is taken from the shoulders. */
const LEAST_TRAVEL_M = 0.3;

/** `angle` is 0 from the walker's side, and a right angle from the front. */
export function drawReplay(context, size, track, timeS, { angle, colour }) {
  const [pose, mask] = [track.poseAt(timeS), track.maskAt(timeS)];
  if (pose) {
    const [x, , z] = mean(centresAround(track, timeS, 0.3));
    const target = [x, 0.97, z];
    const yaw = headingAt(track, timeS) + Math.PI / 2 + angle;
    const project = projector(size, {
      target,
      yaw,
      pitch: PITCH,
      pixelsPerM: size.height / SHOWN_M,
    });
    drawFloor(context, project, target);
    drawFigure(context, project, pose, colour);
  }
  if (!mask) return;
  const alone = { x: size.width / 2, bottom: size.height * 0.9, height: size.height * 0.74 };
  if (track.skeletons.length) drawMaskInset(context, size, mask, colour);
  else drawMask(context, mask, colour, alone);
}

function centresAround(track, timeS, spanS) {
  const instants = [-1, -0.5, 0, 0.5, 1].map((share) => timeS + share * spanS);
  const within = (instant) => Math.min(Math.max(instant, track.startS), track.endS);
  return instants.map((instant) => track.centreAt(within(instant))).filter(Boolean);
}

function headingAt(track, timeS) {
  const places = centresAround(track, timeS, 1.2);
  const [x, , z] = minus(places.at(-1), places[0]);
  if (Math.hypot(x, z) >= LEAST_TRAVEL_M) return Math.atan2(x, z);
  const first = track.poseAt(track.skeletons[0].time_s);
  const [left, right] = SIDES.map(({ shoulder }) => first[shoulder]);
  return left && right ? Math.atan2(right[2] - left[2], left[0] - right[0]) : 0;
}
