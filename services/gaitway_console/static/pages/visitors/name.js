// Enrols a visitor, as a new subject or as one whom Gaitway failed to recognise.

import { dialog } from "../../components/dialog.js";
import { showEnrolment } from "../../components/enrolment-report.js";
import { subjectDialog } from "../../components/subject-form.js";
import { subjectPicker } from "../../components/subject-picker.js";
import { api, path } from "../../core/api.js";
import { count } from "../../core/format.js";
import { fieldProblem } from "../../core/problem.js";
import { visitorName } from "../../core/words.js";

const effects = ({ sightings }) =>
  `Their best walks from each camera are enrolled, and their ${count(sightings, "sighting")} ` +
  "will count as confirmed. Split off anybody else's first.";

/** `onChange()` follows each change, and `onClose(subject)` the closing of the report. */
export function nameVisitor(visitor, listeners) {
  const save = async ({ id, ...fields }) => {
    if (!fields.consent)
      throw fieldProblem("consent", "Note their consent, or another lawful basis.");
    const enrolment = await enrol(visitor, { subject: id, ...fields, new: true });
    return [{ id, ...fields }, enrolment];
  };
  subjectDialog(`Name ${visitorName(visitor.id)}`, {
    about: effects(visitor),
    action: "Enrol",
    save,
    done: report(listeners),
  });
}

export function addToSubject(visitor, listeners) {
  const picker = subjectPicker({});
  const submit = async () => {
    const subject = picker.required();
    return [subject, await enrol(visitor, { subject: subject.id, subject_etag: subject.etag })];
  };
  dialog(`Who is ${visitorName(visitor.id)}?`, {
    about: effects(visitor),
    fields: picker.fields,
    action: "Enrol",
    submit,
    done: report(listeners),
  });
}

const enrol = (visitor, body) =>
  api.post(path`/visitors/${visitor.id}/enroll`, body, { ifUnchanged: visitor });

const report =
  ({ onChange = () => {}, onClose }) =>
  ([subject, enrolment]) => {
    onChange();
    showEnrolment(subject, enrolment, onChange).addEventListener("close", () => onClose?.(subject));
  };
