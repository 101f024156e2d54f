import { formValues, h } from "../core/dom.js";
import { fromLocalInput } from "../core/format.js";
import { rememberQuery } from "../core/router.js";
import { debounce } from "../core/timing.js";

/** Calls `onFilter` with the fields' values as they change, and keeps those in the address. */
export function filterBar(onFilter, ...fields) {
  const oninput = debounce(() => {
    if (!bar.isConnected) return;
    const values = formValues(bar);
    // With their zone, so that the address means the same to a colleague elsewhere.
    for (const { name, value } of bar.querySelectorAll("[type=datetime-local]")) {
      if (value) values[name] = fromLocalInput(value);
    }
    rememberQuery(values);
    onFilter(values);
  });
  const onsubmit = (event) => event.preventDefault();
  const bar = h("form.filters", { role: "search", oninput, onsubmit }, fields);
  return bar;
}
