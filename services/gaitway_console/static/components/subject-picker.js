import { api } from "../core/api.js";
import { h } from "../core/dom.js";
import { debounce } from "../core/timing.js";
import { nameOf } from "../core/words.js";
import { button, choice, searchBox } from "./controls.js";
import { load } from "./load.js";
import { twoLines } from "./parts.js";
import { addSubject } from "./subject-form.js";

const SHOWN = 20;

/**
 * Makes a search box over a list of subjects, as `{ fields, chosen, required() }`. `chosen` is the
 * subject as it was listed, null for nobody, or undefined, for which `required()` throws.
 *
 * `likely` subjects are offered before any search. `except` is an id that is never offered.
 * `nobody` is the label of a choice of no subject.
 */
export function subjectPicker({ likely = [], chosen, except, nobody, mayAdd }) {
  const search = searchBox(
    "Search subjects",
    debounce(() => list.reload()),
  );
  const words = search.querySelector("input");

  const option = (subject, label) => {
    const isChosen = subject ? subject.id === picker.chosen?.id : picker.chosen === null;
    const shown = choice("radio", "subject", subject?.id, label, isChosen);
    shown.addEventListener("input", () => (picker.chosen = subject));
    return shown;
  };
  const show = (page) => {
    // The chosen subject stays listed, whatever is searched for.
    const all = [picker.chosen, ...(words.value ? [] : likely), ...page.items];
    const offered = all.filter(
      (each, place) =>
        each && each.id !== except && all.findIndex((other) => other?.id === each.id) === place,
    );
    return [
      nobody && option(null, h("strong", nobody)),
      offered.map((each) => option(each, twoLines(nameOf(each), each.name && each.id))),
      !page.items.some((each) => each.id !== except) && h("p.muted", "No subject was found."),
      page.next && h("p.muted", "Search to find the others."),
    ];
  };
  const list = load(() => api.get("/subjects", { q: words.value, limit: SHOWN }), show);

  const chooseNew = (subject) => {
    [words.value, picker.chosen] = ["", subject];
    words.dispatchEvent(new Event("input", { bubbles: true }));
  };
  const add = mayAdd && button("New subject", () => addSubject(chooseNew), { iconName: "add" });
  const picker = {
    chosen,
    fields: [
      h(".row", search, add),
      h(".picker", { role: "radiogroup", "aria-label": "Subject" }, list),
    ],
    required() {
      if (picker.chosen === undefined) throw new Error("Choose a subject.");
      return picker.chosen;
    },
  };
  return picker;
}
