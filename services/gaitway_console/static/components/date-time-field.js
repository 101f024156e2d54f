import { h } from "../core/dom.js";
import { input } from "./controls.js";

const DATE = {
  type: "date",
  min: "1971-01-01",
  max: "8998-12-31",
  "data-when-invalid": "Give a day, a month and a year of four digits, from 1971 on.",
};
const TIME = { type: "time", "data-when-invalid": "Give the whole time, or leave it empty." };

/**
 * Makes a date and an optional time in the browser's zone, which a form reads as one ISO time in
 * UTC. A date alone means the midnight that starts it, or with `endOfDay` the one that ends it.
 *
 * A `datetime-local` input would not do: while half filled in, it reads as empty.
 */
export function dateTimeField(label, name, value, { hint, endOfDay } = {}) {
  const given = new Date(value ?? NaN);
  const local = new Date(given - given.getTimezoneOffset() * 60_000).toJSON();
  const combined = input(name, { type: "hidden", value: given.toJSON() ?? value });
  const date = input(null, { ...DATE, "aria-label": `${label}: date`, value: local?.slice(0, 10) });
  const time = input(null, {
    ...TIME,
    "aria-label": `${label}: time`,
    value: local?.slice(11, 16),
  });
  const oninput = () => {
    date.required = time.value !== "";
    const at = new Date(`${date.value}T${time.value || (endOfDay ? "24:00" : "00:00")}`);
    combined.value = date.value && date.validity.valid ? at.toJSON() : "";
  };
  return h(
    ".field.date-time",
    { oninput },
    h("span", label),
    h("", date, time, combined),
    hint && h("small", hint),
  );
}
