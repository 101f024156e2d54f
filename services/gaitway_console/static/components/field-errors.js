// Shows what is wrong with a field under that field, whether the browser or the API found it.

import { h } from "../core/dom.js";
import { Problem } from "../core/problem.js";

/** Throws a `Problem` if the browser finds any of the form's fields invalid or half filled in. */
export function checkFields(form) {
  const errors = [...form.querySelectorAll("input:invalid, textarea:invalid")].map((control) => ({
    control,
    label: control.closest(".field")?.firstChild.textContent,
    detail: control.dataset.whenInvalid ?? control.validationMessage,
  }));
  if (errors.length) throw new Problem(422, { errors });
}

export function clearFieldErrors(form) {
  for (const shown of form.querySelectorAll(".field-error")) shown.remove();
  for (const control of form.querySelectorAll("[aria-invalid]")) control.ariaInvalid = null;
}

/** Marks the fields that an error names, and tells whether all of it has thereby been said. */
export function showFieldErrors(form, { fields = [] }) {
  const mark = ({ field, control = form.elements.namedItem(field?.split(".")[0]), detail }) => {
    const place = control?.closest?.(".field");
    if (!place) return false;
    control.ariaInvalid = "true";
    place.append(h("small.field-error", { role: "alert" }, detail));
    place.closest("details")?.setAttribute("open", "");
    return true;
  };
  return fields.length > 0 && fields.map(mark).every(Boolean);
}
