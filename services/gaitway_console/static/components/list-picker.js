// Picks the cameras, subjects or rules that a rule or a webhook is limited to.

import { api } from "../core/api.js";
import { cameraLabel, cameraOptions, fetchCameras } from "../core/cameras.js";
import { fill, h } from "../core/dom.js";
import { debounce } from "../core/timing.js";
import { listInWords, nameInFull } from "../core/words.js";
import { choice, searchBox } from "./controls.js";
import { load } from "./load.js";

const SUBJECTS_SHOWN = 20;

/**
 * Makes a list of checkboxes that opens from its summary. Its `chosen` holds the ticked values, or
 * null for all. `offer(words)` resolves to pairs of a value and its label. It gets the words of a
 * search box, if there is a `search` label for one.
 */
export function listPicker(title, { chosen = null, offer, search, labelOf = (value) => value }) {
  const labels = new Map();
  const label = (value) => labels.get(value) ?? labelOf(value);
  const reading = h("span.muted");
  const read = () => fill(reading, picker.chosen ? listInWords(picker.chosen.map(label)) : "All");
  const oninput = ({ target: { value, checked } }) => {
    const others = (picker.chosen ?? []).filter((each) => each !== value);
    const ticked = checked ? [...others, value] : others;
    picker.chosen = ticked.length ? ticked : null;
    read();
  };
  const show = (options) => {
    for (const [value, text] of options) labels.set(value, text);
    read();
    // What is ticked stays listed, whatever is searched for.
    const values = [...new Set([...(picker.chosen ?? []), ...options.map(([value]) => value)])];
    const option = (value) =>
      choice("checkbox", null, value, label(value), picker.chosen?.includes(value));
    return values.length ? values.map(option) : h("p.muted", "None was found.");
  };
  const box =
    search &&
    searchBox(
      search,
      debounce(() => list.reload()),
    );
  const list = load(() => offer(box?.querySelector("input").value), show);
  const picker = h(
    "details.list-picker",
    h("summary", h("strong", title), reading),
    h(
      ".stack.tight",
      box && h(".row", box),
      h(".picker", { role: "group", "aria-label": title, oninput }, list),
      h("small.muted", "With none ticked, all count."),
    ),
  );
  picker.chosen = chosen;
  read();
  return picker;
}

export const camerasPicker = (chosen) =>
  listPicker("Cameras", {
    chosen,
    labelOf: cameraLabel,
    offer: () => fetchCameras().then(cameraOptions),
  });

export function subjectsPicker(chosen) {
  const offer = async (q) => {
    const { items } = await api.get("/subjects", { q, limit: SUBJECTS_SHOWN });
    return items.map((each) => [each.id, nameInFull(each)]);
  };
  return listPicker("Subjects", { chosen, offer, search: "Search subjects" });
}
