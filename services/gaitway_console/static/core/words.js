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

const STATES = {
  match: { label: "Candidate", tone: "info" },
  unknown: { label: "Unknown", tone: "warn" },
  unusable: { label: "Unusable", tone: "quiet" },
  confirmed: { label: "Confirmed", tone: "good" },
  wrong: { label: "Wrong", tone: "bad" },
  corrected: { label: "Corrected", tone: "good" },
};

export const kindsInWords = (kinds) => kinds.map((kind) => KINDS[kind] ?? kind).join(", ");

export const directionInWords = (quality) => DIRECTIONS[quality.direction];

export const lengthInWords = (quality) =>
  `${number(quality.duration_s, 1)} s · ${count(quality.cycles, "stride")}`;

export const nameOf = (subject) => subject.name || subject.id;

export const isReviewed = (result) => ["confirmed", "wrong"].includes(result.review);

/** Of a sighting or a match's result. A person's review outranks the verdict. */
export function stateOf(result) {
  // The name beside it is then the right one, which "Wrong" would deny.
  if (result.review === "wrong" && result.reviewed_subject) return STATES.corrected;
  return STATES[isReviewed(result) ? result.review : result.verdict];
}

export function candidateName(result, id) {
  const named = [
    { subject: result.subject, name: result.subject_name },
    { subject: result.reviewed_subject, name: result.reviewed_subject_name },
    ...result.candidates,
  ];
  return named.find((each) => each.subject === id && each.name)?.name ?? id;
}

/** The id of the subject who is taken to have walked, or null. */
export const walkerOf = (result) => (isReviewed(result) ? result.reviewed_subject : result.subject);

export function headline(result) {
  const walker = walkerOf(result);
  if (walker) return candidateName(result, walker);
  if (result.subject) return `Not ${candidateName(result, result.subject)}`;
  return result.verdict === "unknown" ? "Unknown person" : "Unusable walk";
}
