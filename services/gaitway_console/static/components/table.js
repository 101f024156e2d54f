import { api } from "../core/api.js";
import { h } from "../core/dom.js";
import { button } from "./controls.js";
import { load } from "./load.js";

const ROWS_AT_A_TIME = 50;
/** A place that lies deeper in a list than this is not resumed. */
const ROWS_TO_RESUME = 2000;

/** `columns` maps each heading to a function from an item to its cell. */
export function table(columns, items) {
  const headings = Object.keys(columns).map((heading) => h("th", { scope: "col" }, heading));
  return h(".table", h("table", h("thead", h("tr", headings)), h("tbody", rows(columns, items))));
}

const rows = (columns, items) =>
  items.map((item) =>
    h(
      "tr",
      Object.entries(columns).map(([heading, cell]) =>
        h("td", { "data-heading": heading }, cell(item)),
      ),
    ),
  );

/**
 * Shows an API list a page at a time. `query()` and `whenEmpty(query)` are called at each load.
 * With `resumeAt`, the first load goes on until `resumeAt(item)` is true, and focuses that row.
 */
export function pagedTable(address, { columns, query = () => ({}), whenEmpty, resumeAt }) {
  const request = async () => {
    const wanted = query();
    const fetchPage = (cursor, limit) => api.get(address, { ...wanted, limit, cursor });
    let { items, next } = await fetchPage(null, ROWS_AT_A_TIME);
    while (resumeAt && next && !items.some(resumeAt) && items.length < ROWS_TO_RESUME) {
      const page = await fetchPage(next, 5 * ROWS_AT_A_TIME);
      [items, next] = [[...items, ...page.items], page.next];
    }
    return { wanted, fetchPage, items, next };
  };
  const show = ({ wanted, fetchPage, items, next }) => {
    const found = resumeAt ? items.findIndex(resumeAt) : -1;
    const place = resumeAt && !next && found < 0 ? items.length - 1 : found;
    resumeAt = null;
    if (!items.length) return whenEmpty(wanted);
    const shown = table(columns, items);
    const body = shown.querySelector("tbody");
    if (place >= 0) queueMicrotask(() => focusRow(body.rows[place]));
    const showMore = async () => {
      const page = await fetchPage(next, ROWS_AT_A_TIME);
      const added = rows(columns, page.items);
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

function focusRow(row) {
  row.querySelector("a").focus({ preventScroll: true });
  row.scrollIntoView({ block: "center" });
}
