import { api, path } from "../core/api.js";
import { h } from "../core/dom.js";
import { fieldProblem } from "../core/problem.js";
import { field, input } from "./controls.js";
import { dateTimeField } from "./date-time-field.js";
import { dialog } from "./dialog.js";
import { deletionNotice } from "./notices.js";

/** These convert each field's text to the value that the API takes. */
const PARSERS = {
  id: (text) => text.trim(),
  name: (text) => text.trim() || null,
  consent: (text) => text.trim() || null,
  expires_at: (text) => text || null,
  attributes: readAttributes,
};

export const addSubject = (done) =>
  subjectDialog("Add a subject", {
    action: "Add subject",
    save: (fields) => api.post("/subjects", fields),
    done,
  });

export function editSubject(subject, done) {
  const save = (changes) =>
    api.patch(path`/subjects/${subject.id}`, changes, { ifUnchanged: subject });
  subjectDialog("Rename or edit", { action: "Save", subject, save, done });
}

/** Opens the dialog, which passes `save` only the fields that were changed. */
export function subjectDialog(title, { subject = {}, save, ...parts }) {
  const submit = (values) => {
    const changed = [...values].filter(([name, text]) => text !== before.get(name));
    return save(Object.fromEntries(changed.map(([name, text]) => [name, PARSERS[name](text)])));
  };
  const warnings = (values) => {
    const at = values.get("expires_at");
    return at ? deletionNotice("the subject, with all their walks and sightings,", at) : null;
  };
  const box = dialog(title, { ...parts, fields: fieldsFor(subject), submit, warnings });
  const before = new FormData(box.querySelector("form"));
  if (!subject.id) suggestId(box.querySelector("form").elements);
}

/** Makes an id from the name as it is typed, until the user types one. */
function suggestId({ name, id }) {
  let suggested = "";
  name.addEventListener("input", () => {
    if (id.value !== suggested) return;
    id.value = suggested = (name.value.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? []).join("-");
  });
}

function fieldsFor({ id, name, consent, expires_at, attributes = {} }) {
  const hasAttributes = Object.keys(attributes).length > 0;
  return [
    h(
      ".pair",
      field("Name", input("name", { value: name, maxlength: 200 })),
      field(
        "Id",
        input("id", { value: id, required: true, maxlength: 200 }),
        "Such as a staff number.",
      ),
    ),
    field(
      "Consent or other lawful basis",
      h("textarea", { name: "consent", rows: 2, maxlength: 2000 }, consent),
      "A walk is biometric data. Note why you may hold this person's.",
    ),
    dateTimeField("Erase on", "expires_at", expires_at, {
      hint: "Leave it empty to keep them until erased.",
    }),
    h(
      "details",
      { open: hasAttributes },
      h("summary", "Attributes"),
      field(
        "As a JSON object",
        h(
          "textarea.code",
          { name: "attributes", rows: 3, placeholder: '{"team": "research"}' },
          hasAttributes && JSON.stringify(attributes, null, 2),
        ),
      ),
    ),
  ];
}

function readAttributes(text) {
  try {
    return JSON.parse(text.trim() || "{}");
  } catch (error) {
    throw fieldProblem("attributes", `This is not JSON: ${error.message}`);
  }
}
