// Enrols a visitor, as a new subject or as one whom Gaitway failed to recognise.

import { dialog } from "../../components/dialog.js";
import { showEnrolment } from "../../components/enrolment-report.js";
import { subjectDialog } from "../../components/subject-form.js";
import { subjectPicker } from "../../components/subject-picker.js";
import { api, path } from "../../core/api.js";
import { count } from "../../core/format.js";
import { fieldProblem } from "../../core/problem.js";
import { visitorName } from "../../core/words.js";
import { visitsInWords } from "./parts.js";

const effects = ({ sightings }) =>
  `Their best walks from each camera are enrolled, and their ${count(sightings, "sighting")} ` +
  "will count as confirmed. Split off anybody else's first.";

/** `onChange()` follows each change, and `onClose(subject)` the closing of the report. */
export async function nameVisitor(id, listeners) {
  const [visitor, enrol] = await enrolling(id);
  const save = async ({ id: subject, ...fields }) => {
    if (!fields.consent)
      throw fieldProblem("consent", "Note their consent, or another lawful basis.");
    const enrolment = await enrol({ subject, ...fields, new: true });
    return [{ id: subject, ...fields }, enrolment];
  };
  subjectDialog(`Name ${visitorName(id)}`, {
    about: effects(visitor),
    action: "Enrol",
    save,
    done: report(listeners),
  });
}

export async function addToSubject(id, listeners) {
  const [visitor, enrol] = await enrolling(id);
  const picker = subjectPicker({});
  const submit = async () => {
    const subject = picker.required();
    return [subject, await enrol({ subject: subject.id, subject_etag: subject.etag })];
  };
  dialog(`Who is ${visitorName(id)}?`, {
    about: effects(visitor),
    fields: picker.fields,
    action: "Enrol",
    submit,
    done: report(listeners),
  });
}

/**
 * Returns the visitor as they are now, and a function that enrols them. A regular may well walk past
 * while the form is filled in. That is said once, and the next try takes the new sightings in.
 */
async function enrolling(id) {
  let visitor = await api.get(path`/visitors/${id}`);
  const enrol = async (body) => {
    try {
      return await api.post(path`/visitors/${id}/enroll`, body, { ifUnchanged: visitor });
    } catch (error) {
      if (!error.isFromStalePage) throw error;
      const { etag } = visitor;
      visitor = await api.get(path`/visitors/${id}`);
      if (visitor.etag === etag) throw error;
      throw new Error(
        `Their sightings have changed meanwhile, to ${visitsInWords(visitor)}. ` +
          "Press Enrol again to confirm them all, or cancel to look first.",
      );
    }
  };
  return [visitor, enrol];
}

const report =
  ({ onChange = () => {}, onClose }) =>
  ([subject, enrolment]) => {
    onChange();
    showEnrolment(subject, enrolment, onChange).addEventListener("close", () => onClose?.(subject));
  };
