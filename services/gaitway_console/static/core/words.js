// Turns the API's codes into the words that the console shows.

import { count, number } from "./format.js";

const KINDS = {
  "kinect-v1": "Kinect v1",
  "kinect-v2": "Kinect v2",
  "azure-kinect": "Azure Kinect",
  silhouette: "Silhouette",
};

const DIRECTIONS = {
  towards: "Towards the camera",
  away: "Away from the camera",
  across: "Across the view",
  unknown: "Direction unknown",
};

export const kindsInWords = (kinds) => kinds.map((kind) => KINDS[kind] ?? kind).join(", ");

export const directionInWords = (quality) => DIRECTIONS[quality.direction];

export const lengthInWords = (quality) =>
  `${number(quality.duration_s, 1)} s · ${count(quality.cycles, "stride")}`;

export const nameOf = (subject) => subject.name || subject.id;

/** Returns the name of an enrolled walk's file, or says which camera captured it. */
export const walkName = ({ source }) =>
  source.replace(/^camera ([\w-]+)$/, "The walk past $1") || "An unnamed recording";
