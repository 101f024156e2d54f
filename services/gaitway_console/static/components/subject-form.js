import { api, path } from "../core/api.js";
import { h } from "../core/dom.js";
import { fromLocalInput, toLocalInput } from "../core/format.js";
import { field, input } from "./controls.js";
import { dialog } from "./dialog.js";

/** These convert each field's text to the value that the API takes. */
const PARSERS = {
  id: (text) => text.trim(),
  name: (text) => text.trim() || null,
  consent: (text) => text.trim() || null,
  expires_at: fromLocalInput,
  attributes: readAttributes,
};

export const addSubject = (done) =>
  subjectDialog(
    "Add a subject",
    "Add subject",
    {},
    (fields) => api.post("/subjects", fields),
    done,
  );

export function editSubject(subject, done) {
  const save = (changes) => api.patch(path`/subjects/${subject.id}`, changes);
  subjectDialog("Rename or edit", "Save", subject, save, done);
}

/** Only what was changed is sent, so nothing is lost to a field's rounding. */
function subjectDialog(title, action, subject, save, done) {
  const submit = (values) => {
    const changed = [...values].filter(([name, text]) => text !== before.get(name));
    return save(Object.fromEntries(changed.map(([name, text]) => [name, PARSERS[name](text)])));
  };
  const box = dialog(title, { fields: fieldsFor(subject), action, submit, done });
  const before = new FormData(box.querySelector("form"));
}

function fieldsFor({ id, name, consent, expires_at, attributes = {} }) {
  const hasAttributes = Object.keys(attributes).length > 0;
  const expiry = { type: "datetime-local", value: expires_at && toLocalInput(expires_at) };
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
    field("Erase on", input("expires_at", expiry), "Leave it empty to keep them until erased."),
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
    throw new Error(`The attributes are not JSON: ${error.message}`);
  }
}
