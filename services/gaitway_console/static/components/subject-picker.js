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
 * Radio buttons named `subject`, under a search box. Read them with `chosenSubject`.
 *
 * likely: a result's candidates, offered before any search. nobody: the label of a choice of none.
 */
export function subjectPicker({ likely = [], chosen, except, nobody, mayAdd }) {
  const search = searchBox(
    "Search subjects",
    debounce(() => list.reload()),
  );
  const words = search.querySelector("input");
  // Enter would submit the dialog with a choice from before the search.
  words.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());

  const offeredFirst = likely.map(({ subject, name }) => ({ id: subject, name }));
  // The chosen subject is listed even if they are not on the first page.
  if (chosen && !likely.some((each) => each.subject === chosen)) offeredFirst.push({ id: chosen });

  const list = load(async () => {
    const page = await api.get("/subjects", { q: words.value, limit: SHOWN });
    const first = words.value ? [] : offeredFirst;
    const offered = new Map([...first, ...page.items].map((subject) => [subject.id, subject]));
    offered.delete(except);
    const option = (each) =>
      choice(
        "radio",
        "subject",
        each.id,
        twoLines(nameOf(each), each.name && each.id),
        each.id === chosen,
      );
    return [
      nobody && choice("radio", "subject", "", h("strong", nobody), !chosen),
      [...offered.values()].map(option),
      !offered.size && h("p.muted", "No subject was found."),
      page.next && h("p.muted", "Search to find the others."),
    ];
  });

  const chooseNew = (subject) => {
    offeredFirst.unshift(subject);
    [words.value, chosen] = ["", subject.id];
    list.reload();
  };
  const add = mayAdd && button("New subject", () => addSubject(chooseNew), { iconName: "add" });
  const onchange = (event) => (chosen = event.target.value);
  return [
    h(".row", search, add),
    h(".picker", { role: "radiogroup", "aria-label": "Subject", onchange }, list),
  ];
}

/** The id, or null for the choice of nobody. */
export function chosenSubject(values) {
  if (!values.has("subject")) throw new Error("Choose a subject.");
  return values.get("subject") || null;
}
