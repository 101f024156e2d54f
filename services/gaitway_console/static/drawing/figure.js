// Draws a skeleton as bright bones inside a faint body, with a shadow on the floor.

import { SIDES, SPINE } from "./joints.js";
import { between } from "./space.js";

/** These give the body's radius at each joint. */
const SPINE_RADII_M = { base: 0.11, middle: 0.115, top: 0.06, neck: 0.045, head: 0.1 };
const ARM_RADII_M = { shoulder: 0.056, elbow: 0.042, wrist: 0.028, hand: 0.034 };
const LEG_RADII_M = { hip: 0.085, knee: 0.058, ankle: 0.038, foot: 0.028 };

const numbered = (joints, radii) => Object.keys(radii).map((name) => [joints[name], radii[name]]);
const RADII_M = new Map([
  ...numbered(SPINE, SPINE_RADII_M),
  ...SIDES.flatMap((side) => numbered(side, { ...ARM_RADII_M, ...LEG_RADII_M })),
]);

const chain = (...joints) => joints.slice(1).map((joint, place) => [joints[place], joint]);
const TRUNK = [
  ...chain(SPINE.base, SPINE.middle, SPINE.top),
  ...SIDES.flatMap((side) => [...chain(SPINE.top, side.shoulder), ...chain(SPINE.base, side.hip)]),
];
const LIMBS = SIDES.map((side) => [
  ...chain(side.shoulder, side.elbow, side.wrist, side.hand),
  ...chain(side.hip, side.knee, side.ankle, side.foot),
]);
const BODY = [
  ...TRUNK,
  ...LIMBS.flat(),
  ...SIDES.map((side) => [side.shoulder, SPINE.middle]),
  [SPINE.top, SPINE.neck],
  [SPINE.head, SPINE.head],
];

/** Returns the bones whose two ends were tracked, with each end's screen position and radius. */
function visibleBones(bones, points) {
  const end = (joint) =>
    points[joint] && { ...points[joint], radius: RADII_M.get(joint) * points[joint].scale };
  return bones.map((bone) => bone.map(end)).filter((ends) => ends.every(Boolean));
}

const onScreen = (pose, project) => withNeck(pose).map((joint) => joint && project(joint));

/** Some trackers give no neck, without which the head would float. */
function withNeck(pose) {
  const [neck, top, head] = [SPINE.neck, SPINE.top, SPINE.head].map((joint) => pose[joint]);
  return neck || !top || !head ? pose : pose.with(SPINE.neck, between(top, head, 0.5));
}

export function drawFigure(context, project, pose, colour, opacity = 1) {
  const shadow = onScreen(pose, ([x, y, z]) => project([x - 0.3 * y, 0, z + 0.3 * y]));
  fillBody(context, shadow, "#000", 0.22 * opacity);
  const points = onScreen(pose, project);
  fillBody(context, points, colour, 0.2 * opacity);

  const nearness = SIDES.map(({ hip, shoulder }) => (points[hip] ?? points[shoulder])?.scale ?? 0);
  const [far, near] = nearness[0] < nearness[1] ? LIMBS : LIMBS.toReversed();
  strokeBones(context, visibleBones(far, points), colour, 0.6 * opacity);
  strokeBones(context, visibleBones([...TRUNK, ...near], points), colour, opacity);
  if (pose[SPINE.head]) strokeHead(context, project, pose, colour, opacity);
}

/** Draws a faint copy of the body at an earlier pose. */
export function drawTrail(context, project, pose, colour, opacity) {
  fillBody(context, onScreen(pose, project), colour, opacity);
}

function fillBody(context, points, colour, opacity) {
  context.beginPath();
  for (const [from, to] of visibleBones(BODY, points)) {
    // All the capsules share one path, so that their overlaps are no darker.
    const side = Math.atan2(to.y - from.y, to.x - from.x) + Math.PI / 2;
    context.moveTo(from.x + from.radius * Math.cos(side), from.y + from.radius * Math.sin(side));
    context.arc(from.x, from.y, from.radius, side, side + Math.PI);
    context.arc(to.x, to.y, to.radius, side + Math.PI, side + 2 * Math.PI);
  }
  Object.assign(context, { fillStyle: colour, globalAlpha: opacity }).fill();
}

function strokeBones(context, bones, colour, opacity) {
  if (!bones.length) return;
  const lineWidth = 0.017 * bones[0][0].scale;
  Object.assign(context, {
    strokeStyle: colour,
    fillStyle: "#fff",
    globalAlpha: opacity,
    lineWidth,
  });
  const [lines, dots] = [new Path2D(), new Path2D()];
  for (const [from, to] of bones) {
    lines.moveTo(from.x, from.y);
    lines.lineTo(to.x, to.y);
    dots.moveTo(to.x, to.y);
    dots.arc(to.x, to.y, lineWidth, 0, 2 * Math.PI);
  }
  context.stroke(lines);
  context.fill(dots);
}

function strokeHead(context, project, pose, colour, opacity) {
  const head = project(pose[SPINE.head]);
  const radius = 0.8 * SPINE_RADII_M.head * head.scale;
  context.beginPath();
  context.arc(head.x, head.y, radius, 0, 2 * Math.PI);
  if (pose[SPINE.top]) {
    const top = project(pose[SPINE.top]);
    const reach = Math.min(1, radius / Math.hypot(top.x - head.x, top.y - head.y));
    context.moveTo(...between([head.x, head.y], [top.x, top.y], reach));
    context.lineTo(top.x, top.y);
  }
  Object.assign(context, { strokeStyle: colour, globalAlpha: opacity }).stroke();
}
