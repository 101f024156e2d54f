// Converts sensor coordinates to room coordinates (y is up, the floor is at 0), then to pixels.

import { isPoint, SIDES, SPINE } from "./joints.js";

/** How far above the floor the lowest joint lies: a foot, or an ankle if the tracker has no feet. */
const [SOLE_M, ANKLE_M] = [0.03, 0.13];

export const plus = (a, b) => a.map((value, axis) => value + b[axis]);
export const minus = (a, b) => a.map((value, axis) => value - b[axis]);
export const between = (a, b, share) => a.map((value, axis) => value + (b[axis] - value) * share);
export const mean = (points) =>
  [0, 1, 2].map((axis) => points.reduce((sum, point) => sum + point[axis], 0) / points.length);

const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const unit = (a) => a.map((value) => value / Math.hypot(...a));
const cross = ([a, b, c], [x, y, z]) => [b * z - c * y, c * x - a * z, a * y - b * x];

/**
 * Returns a function from sensor to room coordinates. If the sensor gave no floor plane, the
 * vertical is estimated from the body and the floor's height from the feet.
 */
export function roomTransform(floor, poses) {
  const isGiven = hasFloor(floor);
  const up = isGiven ? unit(floor.slice(0, 3)) : bodyUp(poses);
  const hasFeet = poses.some((pose) => SIDES.some(({ foot }) => isPoint(pose[foot])));
  const heightM = isGiven ? floor[3] : (hasFeet ? SOLE_M : ANKLE_M) - medianLowest(poses, up);
  const right = unit(cross(up, Math.abs(up[2]) < 0.9 ? [0, 0, 1] : [0, 1, 0]));
  const ahead = cross(right, up);
  return (point) => [dot(point, right), dot(point, up) + heightM, dot(point, ahead)];
}

export const hasFloor = (floor) => Math.hypot(...(floor ?? []).slice(0, 3)) > 0.5;

function bodyUp(poses) {
  const rises = poses.flatMap((joints) =>
    SIDES.map(({ ankle }) => [joints[SPINE.head], joints[ankle]])
      .filter((ends) => ends.every(isPoint))
      .map((ends) => minus(...ends)),
  );
  const up = unit(mean(rises));
  return isPoint(up) ? up : [0, 1, 0];
}

function medianLowest(poses, up) {
  const lowest = poses.map((joints) => Math.min(...joints.filter(isPoint).map((p) => dot(p, up))));
  return lowest.sort((a, b) => a - b)[lowest.length >> 1];
}

const VIEW_DISTANCE_M = 8;
const NEAREST_M = 1;

/**
 * Returns a perspective projection that looks at `target` from the angles `yaw` and `pitch`.
 * A projected point has `x` and `y` in pixels, and `scale` in pixels a metre at its depth.
 */
export function projector({ width, height }, { target, yaw, pitch, pixelsPerM }) {
  return (point) => {
    const [x, y, z] = minus(point, target);
    const across = z * Math.sin(yaw) - x * Math.cos(yaw);
    const ahead = x * Math.sin(yaw) + z * Math.cos(yaw);
    const rise = y * Math.cos(pitch) + ahead * Math.sin(pitch);
    const depth = VIEW_DISTANCE_M + ahead * Math.cos(pitch) - y * Math.sin(pitch);
    const scale = (pixelsPerM * VIEW_DISTANCE_M) / Math.max(depth, NEAREST_M);
    return { x: width / 2 + across * scale, y: height / 2 - rise * scale, scale };
  };
}
