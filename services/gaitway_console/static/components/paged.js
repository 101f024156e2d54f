import { api } from "../core/api.js";
import { h } from "../core/dom.js";
import { button } from "./controls.js";
import { load } from "./load.js";

/** A place that lies deeper in a list than this is not resumed. */
const ITEMS_TO_RESUME = 2000;

/**
 * Shows an API list `size` items at a time. `frame()` returns the list's element and the part of it
 * that takes each `entry(item)`. `query()` and `whenEmpty(query)` are called at each load.
 * With `resumeAt`, the first load goes on until `resumeAt(item)` is true, and focuses that entry.
 */
export function paged(address, { size, frame, entry, query = () => ({}), whenEmpty, resumeAt }) {
  const request = async () => {
    const wanted = query();
    const fetchPage = (cursor, limit) => api.get(address, { ...wanted, limit, cursor });
    let { items, next } = await fetchPage(null, size);
    while (resumeAt && next && !items.some(resumeAt) && items.length < ITEMS_TO_RESUME) {
      const page = await fetchPage(next, 5 * size);
      [items, next] = [[...items, ...page.items], page.next];
    }
    return { wanted, fetchPage, items, next };
  };
  const show = ({ wanted, fetchPage, items, next }) => {
    const found = resumeAt ? items.findIndex(resumeAt) : -1;
    const place = resumeAt && !next && found < 0 ? items.length - 1 : found;
    resumeAt = null;
    if (!items.length) return whenEmpty(wanted);
    const [shown, body] = frame();
    body.append(...items.map(entry));
    if (place >= 0) queueMicrotask(() => focusEntry(body.children[place]));
    const showMore = async () => {
      const page = await fetchPage(next, size);
      const added = page.items.map(entry);
      body.append(...added);
      added[0]?.querySelector("a")?.focus();
      next = page.next;
      if (!next) more.remove();
    };
    const more = h("footer.more", button("Show more", showMore));
    return [shown, next && more];
  };
  return load(request, show);
}

function focusEntry(entry) {
  entry.querySelector("a").focus({ preventScroll: true });
  entry.scrollIntoView({ block: "center" });
}
