import { api, path } from "../core/api.js";
import { asSubject, whoWalked } from "../core/who.js";
import { nameOf } from "../core/words.js";
import { dialog } from "./dialog.js";
import { showEnrolment } from "./enrolment-report.js";
import { notice } from "./parts.js";
import { subjectPicker } from "./subject-picker.js";

/** Asks whose walk a sighting shows, and enrols it. `done` follows each change. */
export function enrolAs(sighting, done) {
  const who = whoWalked(sighting);
  const likely = sighting.candidates.map(asSubject);
  const picker = subjectPicker({ likely, chosen: who ?? undefined, mayAdd: true });
  const moves = () => who && sighting.enrolled_walk && picker.chosen.id !== who.id;
  dialog("Enrol this walk", {
    about: "Later walks will be compared with it, so be sure who this is.",
    fields: picker.fields,
    warnings: () => moves() && notice("warn", `This takes the walk away from ${nameOf(who)}.`),
    action: "Enrol",
    submit: () => enrolSighting(picker.required(), sighting),
    done: (enrolment) => {
      done();
      showEnrolment(picker.chosen, enrolment, done);
    },
  });
}

export function enrolSighting(subject, { id, etag }) {
  const address = path`/subjects/${subject.id}/walks/from-sighting`;
  return api.post(address, { sighting: id, sighting_etag: etag }, { ifUnchanged: subject });
}
