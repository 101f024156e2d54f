// Turns the API's codes into the words that the console shows.

import { cameraLabel } from "./cameras.js";
import { count, number, shortDateTime } from "./format.js";

const KINDS = {
  "kinect-v1": "Kinect v1",
  "kinect-v2": "Kinect v2",
  "azure-kinect": "Azure Kinect",
  mediapipe: "MediaPipe",
  zed: "ZED",
  coco: "COCO keypoints",
  silhouette: "Silhouette",
};

const DIRECTIONS = {
  towards: "Towards the camera",
  away: "Away from the camera",
  across: "Across the view",
  unknown: "Direction unknown",
};

/** These are the ways across a camera's line. */
export const CROSSINGS = { in: "Came in", out: "Went out" };

/** Says where a sighting was, and which way it crossed that camera's line. */
export const placeInWords = ({ camera, direction }) =>
  [cameraLabel(camera), CROSSINGS[direction]].filter(Boolean).join(" · ");

export const placeAndTime = (sighting) =>
  `${placeInWords(sighting)} · ${shortDateTime(sighting.started_at)}`;

export const kindsInWords = (kinds) => kinds.map((kind) => KINDS[kind] ?? kind).join(", ");

export const directionInWords = (quality) => DIRECTIONS[quality.direction];

export const lengthInWords = (quality) =>
  `${number(quality.duration_s, 1)} s · ${count(quality.cycles, "stride")}`;

export const walkInWords = (quality) => `${directionInWords(quality)} · ${lengthInWords(quality)}`;

export const nameOf = (subject) => subject.name || subject.id;

export const nameInFull = ({ id, name }) => (name ? `${name} (${id})` : id);

export const NAMES_LISTED = 3;

export function listInWords(names) {
  const more =
    names.length > NAMES_LISTED ? ` and ${number(names.length - NAMES_LISTED)} more` : "";
  return names.length ? names.slice(0, NAMES_LISTED).join(", ") + more : "None";
}

/** The start of its id is enough to tell a visitor from the others on a page. */
export const visitorName = (id) => `Visitor ${id.slice(0, 6)}`;

/** Returns the name of an enrolled walk's file, or says which camera captured it. */
export const walkName = ({ source }) =>
  source.replace(/^camera ([\w-]+)$/, (_, name) => `The walk past ${cameraLabel(name)}`) ||
  "An unnamed recording";
