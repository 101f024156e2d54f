// The one error that the console shows to its user, whether the API or a form raised it.

import { sentence } from "./format.js";

/** The API's messages for these types of field error quote a pattern or name a Python type. */
const FIELD_ERRORS = {
  string_pattern_mismatch: "Use only letters, digits, - and _, and 64 at most.",
  extra_forbidden: "Gaitway knows no such field or filter.",
  missing: "Fill this in.",
  dict_type: "This must be a JSON object, in curly brackets.",
  datetime_parsing: "This is not a date and time.",
  datetime_from_date_parsing: "This is not a date and time.",
};

/** Holds a problem document. Its status is 0 if no answer came. */
export class Problem extends Error {
  constructor(status, { detail, code, errors = [] }) {
    const fields = errors.map((error) => ({ ...error, detail: inWords(error) }));
    const named = ({ field, label = sentence(field ?? ""), detail: text }) =>
      label ? `${label}: ${text}` : text;
    super(fields.map(named).join(" ") || detail || `The server answered with ${status}.`);
    Object.assign(this, { status, code, fields });
  }

  get isTransient() {
    return [0, 429, 502, 503, 504].includes(this.status);
  }

  /** The request carried an ETag, and the record has changed since the page got it. */
  get isFromStalePage() {
    return this.status === 412;
  }
}

export const fieldProblem = (field, detail) => new Problem(422, { errors: [{ field, detail }] });

function inWords({ type, detail }) {
  const text = detail
    .replace(/^Value error, /, "")
    .replace(/^(Input|String|List) should/, "It must");
  return (
    FIELD_ERRORS[type] ?? text.replace(/^./, (first) => first.toUpperCase()).replace(/\.?$/, ".")
  );
}
