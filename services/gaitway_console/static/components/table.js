import { api } from "../core/api.js";
import { h } from "../core/dom.js";
import { button } from "./controls.js";
import { load } from "./load.js";

const ROWS_AT_A_TIME = 50;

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

/** Shows an API list a page at a time. `query()` and `whenEmpty()` are called at each load. */
export function pagedTable(address, { columns, query = () => ({}), whenEmpty }) {
  return load(async () => {
    const wanted = { ...query(), limit: ROWS_AT_A_TIME };
    let page = await api.get(address, wanted);
    if (!page.items.length) return whenEmpty();
    const shown = table(columns, page.items);
    const showMore = async () => {
      page = await api.get(address, { ...wanted, cursor: page.next });
      const added = rows(columns, page.items);
      shown.querySelector("tbody").append(...added);
      added[0]?.querySelector("a")?.focus();
      if (!page.next) more.remove();
    };
    const more = h("footer.more", button("Show more", showMore));
    return [shown, page.next && more];
  });
}
