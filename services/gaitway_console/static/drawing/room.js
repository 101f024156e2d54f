// Draws the floor that figures walk on.

import { COLOURS } from "./canvas.js";

const TILE_M = 0.5;
const SENSOR_HALF_ANGLE = (35 * Math.PI) / 180;
const SENSOR_RANGE_M = 5;

/** Adds a line through points of the floor, each as `x` and `z`. */
function trace(context, project, ...corners) {
  const [first, ...others] = corners.map(([x, z]) => project([x, 0, z]));
  context.moveTo(first.x, first.y);
  for (const { x, y } of others) context.lineTo(x, y);
}

/** Draws the grid as overlapping discs, so that it fades with distance from the point in view. */
export function drawFloor(context, project, [x, , z]) {
  Object.assign(context, {
    strokeStyle: COLOURS.floor,
    globalAlpha: 0.035,
    lineWidth: devicePixelRatio,
  });
  for (const radiusM of [1.6, 2.2, 2.8, 3.4, 4, 4.6]) {
    context.beginPath();
    for (const [at, half] of chords(x, radiusM)) {
      trace(context, project, [at, z - half], [at, z + half]);
    }
    for (const [at, half] of chords(z, radiusM)) {
      trace(context, project, [x - half, at], [x + half, at]);
    }
    context.stroke();
  }
}

/** Yields the position and half-length of each grid line that crosses a disc along one axis. */
function* chords(middle, radiusM) {
  const first = Math.ceil((middle - radiusM) / TILE_M) * TILE_M;
  for (let at = first; at < middle + radiusM; at += TILE_M) {
    yield [at, Math.sqrt(Math.max(0, radiusM ** 2 - (at - middle) ** 2))];
  }
}

/** Draws the sensor's field of view as a fan on the floor. */
export function drawFieldOfView(context, project) {
  const [foot, far] = [project([0, 0, 0]), project([0, 0, SENSOR_RANGE_M])];
  const glow = context.createLinearGradient(foot.x, foot.y, far.x, far.y);
  glow.addColorStop(0, COLOURS.seen);
  glow.addColorStop(0.8, `${COLOURS.seen}00`);
  const halfWidthM = SENSOR_RANGE_M * Math.tan(SENSOR_HALF_ANGLE);
  context.beginPath();
  trace(context, project, [0, 0], [-halfWidthM, SENSOR_RANGE_M], [halfWidthM, SENSOR_RANGE_M]);
  Object.assign(context, { fillStyle: glow, globalAlpha: 0.12 }).fill();
}
