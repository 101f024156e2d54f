import { h } from "../core/dom.js";
import { paged } from "./paged.js";

const ROWS_AT_A_TIME = 50;

/** `columns` maps each heading to a function from an item to its cell. */
export function table(columns, items) {
  const headings = Object.keys(columns).map((heading) => h("th", { scope: "col" }, heading));
  const body = h("tbody", items.map(rowOf(columns)));
  return h(".table", h("table", h("thead", h("tr", headings)), body));
}

const rowOf = (columns) => (item) =>
  h(
    "tr",
    Object.entries(columns).map(([heading, cell]) =>
      h("td", { "data-heading": heading }, cell(item)),
    ),
  );

/** Shows an API list as a table. It takes the other options of `paged`. */
export function pagedTable(address, { columns, ...options }) {
  const frame = () => {
    const shown = table(columns, []);
    return [shown, shown.querySelector("tbody")];
  };
  return paged(address, { size: ROWS_AT_A_TIME, frame, entry: rowOf(columns), ...options });
}
