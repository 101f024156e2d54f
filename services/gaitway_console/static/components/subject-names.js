import { api, path } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { listInWords, nameOf, NAMES_LISTED } from "../core/words.js";

/** Lists subjects by their ids, and then by their names once those have been fetched. */
export function subjectNames(ids) {
  const shown = h("span", listInWords(ids));
  const named = (id, place) =>
    place < NAMES_LISTED ? api.get(path`/subjects/${id}`).then(nameOf, () => id) : id;
  Promise.all(ids.map(named)).then((names) => fill(shown, listInWords(names)));
  return shown;
}
