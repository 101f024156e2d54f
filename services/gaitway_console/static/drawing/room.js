// The floor that figures walk on.

import { INKS } from "./stage.js";

const TILE_M = 0.5;
const SENSOR_HALF_ANGLE = (35 * Math.PI) / 180;
const SENSOR_RANGE_M = 5;

/** Adds a line through points of the floor, each as `x` and `z`. */
function trace(pen, project, ...corners) {
  const [first, ...others] = corners.map(([x, z]) => project([x, 0, z]));
  pen.moveTo(first.x, first.y);
  for (const { x, y } of others) pen.lineTo(x, y);
}

/** Discs of tiles lie on each other, so the floor fades away from the point in view. */
export function drawFloor(pen, project, [x, , z]) {
  Object.assign(pen, { strokeStyle: INKS.floor, globalAlpha: 0.035, lineWidth: devicePixelRatio });
  for (const radiusM of [1.6, 2.2, 2.8, 3.4, 4, 4.6]) {
    pen.beginPath();
    for (const [at, half] of chords(x, radiusM)) {
      trace(pen, project, [at, z - half], [at, z + half]);
    }
    for (const [at, half] of chords(z, radiusM)) {
      trace(pen, project, [x - half, at], [x + half, at]);
    }
    pen.stroke();
  }
}

/** Where the tiles' edges cross a disc along one axis, and half of each one's length. */
function* chords(middle, radiusM) {
  const first = Math.ceil((middle - radiusM) / TILE_M) * TILE_M;
  for (let at = first; at < middle + radiusM; at += TILE_M) {
    yield [at, Math.sqrt(Math.max(0, radiusM ** 2 - (at - middle) ** 2))];
  }
}

/** A fan on the floor, from under the sensor, that shows which way it looks. */
export function drawFieldOfView(pen, project) {
  const [foot, far] = [project([0, 0, 0]), project([0, 0, SENSOR_RANGE_M])];
  const glow = pen.createLinearGradient(foot.x, foot.y, far.x, far.y);
  glow.addColorStop(0, INKS.seen);
  glow.addColorStop(0.8, `${INKS.seen}00`);
  const halfWidthM = SENSOR_RANGE_M * Math.tan(SENSOR_HALF_ANGLE);
  pen.beginPath();
  trace(pen, project, [0, 0], [-halfWidthM, SENSOR_RANGE_M], [halfWidthM, SENSOR_RANGE_M]);
  Object.assign(pen, { fillStyle: glow, globalAlpha: 0.12 }).fill();
}
