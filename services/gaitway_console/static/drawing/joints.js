/** These are indices into a frame's `joints`, in the order of the Kinect v2 SDK. */
export const SPINE = { base: 0, middle: 1, neck: 2, head: 3, top: 20 };

export const SIDES = [
  { shoulder: 4, elbow: 5, wrist: 6, hand: 7, hip: 12, knee: 13, ankle: 14, foot: 15 },
  { shoulder: 8, elbow: 9, wrist: 10, hand: 11, hip: 16, knee: 17, ankle: 18, foot: 19 },
];

/** A missing joint comes as null, or as nulls. */
export const isPoint = (joint) => Array.isArray(joint) && joint.every(Number.isFinite);
