import { button } from "../../components/controls.js";
import { enrolSighting } from "../../components/enrol-sighting.js";
import { showEnrolment } from "../../components/enrolment-report.js";
import { notice } from "../../components/parts.js";
import { api, path } from "../../core/api.js";
import { cameraLabel } from "../../core/cameras.js";
import { may } from "../../core/session.js";
import { isEnrollable, isReviewed } from "../../core/who.js";
import { nameOf } from "../../core/words.js";

/** Offers to enrol a confirmed sighting in one step, if its camera does not know the subject yet. */
export async function newCameraNotice(sighting, done) {
  if (!may("admin") || !sighting.who || !isReviewed(sighting)) return null;
  const [subject, policy] = await Promise.all([
    api.get(path`/subjects/${sighting.who.subject}`),
    api.get("/settings"),
  ]);
  const isKnown = subject.cameras.some(({ camera }) => camera === sighting.camera);
  if (isKnown || !isEnrollable(sighting, policy)) return null;
  const add = async () => {
    const enrolment = await enrolSighting(subject, sighting);
    done();
    showEnrolment(subject, enrolment, done);
  };
  const text = `No walk of ${nameOf(subject)} is enrolled from ${cameraLabel(sighting.camera)} yet.`;
  return notice("info", text, button("Add this walk", add, { iconName: "add" }));
}
