// A skeleton as a figure: bright bones in a faint body, over its shadow.

import { SIDES, SPINE } from "./joints.js";
import { between } from "./space.js";

/** How thick the body is at each joint. */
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

/** The bones whose two ends were seen, each end with its place on screen and its radius there. */
function placed(bones, points) {
  const end = (joint) =>
    points[joint] && { ...points[joint], radius: RADII_M.get(joint) * points[joint].scale };
  return bones.map((bone) => bone.map(end)).filter((ends) => ends.every(Boolean));
}

const onScreen = (pose, project) => pose.map((joint) => joint && project(joint));

export function drawFigure(pen, project, pose, ink, opacity = 1) {
  const shadow = onScreen(pose, ([x, y, z]) => project([x - 0.3 * y, 0, z + 0.3 * y]));
  fillBody(pen, shadow, "#000", 0.22 * opacity);
  const points = onScreen(pose, project);
  fillBody(pen, points, ink, 0.2 * opacity);

  const nearness = SIDES.map(({ hip, shoulder }) => (points[hip] ?? points[shoulder])?.scale ?? 0);
  const [far, near] = nearness[0] < nearness[1] ? LIMBS : LIMBS.toReversed();
  strokeBones(pen, placed(far, points), ink, 0.6 * opacity);
  strokeBones(pen, placed([...TRUNK, ...near], points), ink, opacity);
  if (pose[SPINE.head]) strokeHead(pen, project, pose, ink, opacity);
}

/** Where the figure was a moment ago. */
export function drawEcho(pen, project, pose, ink, opacity) {
  fillBody(pen, onScreen(pose, project), ink, opacity);
}

function fillBody(pen, points, ink, opacity) {
  pen.beginPath();
  for (const [from, to] of placed(BODY, points)) {
    // One path for all the capsules, so that their overlaps are no darker.
    const side = Math.atan2(to.y - from.y, to.x - from.x) + Math.PI / 2;
    pen.moveTo(from.x + from.radius * Math.cos(side), from.y + from.radius * Math.sin(side));
    pen.arc(from.x, from.y, from.radius, side, side + Math.PI);
    pen.arc(to.x, to.y, to.radius, side + Math.PI, side + 2 * Math.PI);
  }
  Object.assign(pen, { fillStyle: ink, globalAlpha: opacity }).fill();
}

function strokeBones(pen, bones, ink, opacity) {
  if (!bones.length) return;
  const lineWidth = 0.017 * bones[0][0].scale;
  Object.assign(pen, { strokeStyle: ink, fillStyle: "#fff", globalAlpha: opacity, lineWidth });
  const [lines, dots] = [new Path2D(), new Path2D()];
  for (const [from, to] of bones) {
    lines.moveTo(from.x, from.y);
    lines.lineTo(to.x, to.y);
    dots.moveTo(to.x, to.y);
    dots.arc(to.x, to.y, lineWidth, 0, 2 * Math.PI);
  }
  pen.stroke(lines);
  pen.fill(dots);
}

function strokeHead(pen, project, pose, ink, opacity) {
  const head = project(pose[SPINE.head]);
  const radius = 0.8 * SPINE_RADII_M.head * head.scale;
  pen.beginPath();
  pen.arc(head.x, head.y, radius, 0, 2 * Math.PI);
  if (pose[SPINE.top]) {
    const top = project(pose[SPINE.top]);
    const reach = Math.min(1, radius / Math.hypot(top.x - head.x, top.y - head.y));
    pen.moveTo(...between([head.x, head.y], [top.x, top.y], reach));
    pen.lineTo(top.x, top.y);
  }
  Object.assign(pen, { strokeStyle: ink, globalAlpha: opacity }).stroke();
}
