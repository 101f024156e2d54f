// Says who walked. Every page takes the name and the state of a sighting or a match from here.

import { HOUR_MS } from "./format.js";
import { nameOf, visitorName } from "./words.js";

export const NAMED = {
  matched: { label: "Candidate", tone: "info" },
  confirmed: { label: "Confirmed", tone: "good" },
  corrected: { label: "Corrected", tone: "good" },
};
const WRONG = { label: "Wrong", tone: "bad" };
const REVIEWED = { label: "Reviewed", tone: "quiet" };
const UNKNOWN = { label: "Unknown", tone: "warn" };
const UNUSABLE = { label: "Unusable", tone: "quiet" };

/** These are the causes of an `unknown` verdict. */
export const CAUSES = {
  stranger: { label: "Stranger", tone: "warn" },
  unsure: { label: "Not sure", tone: "quiet" },
  "no-gallery": { label: "Not compared", tone: "quiet" },
};

/** Turns a candidate, or a sighting's `who`, into a subject's `id` and `name`. */
export const asSubject = ({ subject, name }) => ({ id: subject, name });

/** Returns the subject whom Gaitway itself named, whatever a person has said since, or null. */
export function matchedSubject({ subject, subject_name, candidates }) {
  return subject ? { id: subject, name: subject_name ?? candidates[0]?.name } : null;
}

/** Returns who walked, as `{ id, name, basis }`, or null. A file's result has no review or `who`. */
export function whoWalked(result) {
  if ("who" in result) return result.who && { ...asSubject(result.who), basis: result.who.basis };
  return result.subject ? { ...matchedSubject(result), basis: "matched" } : null;
}

export const isReviewed = (result) => ["confirmed", "wrong"].includes(result.review);

/** Tells whether a sighting is usable, not enrolled yet, and young enough to have its frames. */
export const isEnrollable = ({ verdict, enrolled_walk, created_at }, { frames_hours }) =>
  verdict !== "unusable" &&
  !enrolled_walk &&
  Date.parse(created_at) + frames_hours * HOUR_MS > Date.now();

/** Returns the label and the tone of a result's badge. */
export function stateOf(result) {
  const who = whoWalked(result);
  if (who) return NAMED[who.basis];
  if (isReviewed(result)) return result.verdict === "match" ? WRONG : REVIEWED;
  return result.verdict === "unusable" ? UNUSABLE : (CAUSES[result.cause] ?? UNKNOWN);
}

export function headline(result) {
  const who = whoWalked(result);
  if (who) return nameOf(who);
  if (result.subject) return `Not ${nameOf(matchedSubject(result))}`;
  if (result.visitor) return visitorName(result.visitor);
  if (isReviewed(result)) return "A stranger";
  return result.verdict === "unusable" ? "Unusable walk" : "Unknown person";
}
