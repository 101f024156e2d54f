import { cameraOptions } from "../core/cameras.js";
import { formValues, h } from "../core/dom.js";
import { sentence } from "../core/format.js";
import { reloadPage, rememberQuery } from "../core/router.js";
import { debounce } from "../core/timing.js";
import { button, choice, field, select } from "./controls.js";
import { checkFields, clearFieldErrors, showFieldErrors } from "./field-errors.js";
import { empty } from "./parts.js";

/**
 * Makes a form of filters, which calls `onChange()` when they change. Its `read()` returns their
 * values and keeps them in the address. It throws if one is half filled in or if `check(values)`
 * does, so that no filter is ever ignored. One in `query` that has no field gets a checkbox.
 */
export function filterBar({ query, fields, check, onChange }) {
  const state = () => JSON.stringify([formValues(bar), bar.querySelectorAll(":invalid").length]);
  const onEdit = debounce(() => {
    if (!bar.isConnected || state() === applied) return;
    applied = state();
    onChange();
  });
  // Typing part of a date fires no input event.
  const listeners = { oninput: onEdit, onkeyup: onEdit, onsubmit: (sent) => sent.preventDefault() };
  const bar = h("form.filters", { role: "search", novalidate: true, ...listeners }, fields);
  for (const [name, value] of Object.entries(query)) {
    if (bar.elements.namedItem(name)) continue;
    bar.append(choice("checkbox", name, value, `${sentence(name)}: ${value}`, true));
  }
  let applied = state();
  bar.read = () => {
    clearFieldErrors(bar);
    const values = formValues(bar);
    try {
      checkFields(bar);
      check?.(values);
    } catch (error) {
      showFieldErrors(bar, error);
      throw error;
    }
    if (bar.isConnected) rememberQuery(values);
    return values;
  };
  return bar;
}

export const clearFiltersButton = () =>
  button("Clear the filters", () => {
    rememberQuery({});
    reloadPage();
  });

export const cameraFilter = (cameras, chosen) =>
  field("Camera", select("camera", [["", "All"], ...cameraOptions(cameras)], chosen));

/** Says that the filters leave no `noun`, such as "alert", and offers to clear them. */
export const noneFit = (noun) =>
  empty(
    "search",
    `No ${noun} fits`,
    "Nothing that is kept passes these filters.",
    clearFiltersButton(),
  );
