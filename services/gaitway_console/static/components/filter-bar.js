import { filledIn, h } from "../core/dom.js";
import { rememberQuery } from "../core/router.js";
import { settled } from "../core/timing.js";

/** Calls `onFilter` with the fields' values as they change, and keeps those in the address. */
export function filterBar(onFilter, ...fields) {
  const oninput = settled(() => {
    if (!bar.isConnected) return;
    rememberQuery(filledIn(bar));
    onFilter(filledIn(bar));
  });
  const onsubmit = (event) => event.preventDefault();
  const bar = h("form.filters", { role: "search", oninput, onsubmit }, fields);
  return bar;
}
