// Three things are said the same way on every page: data is stale, an action was refused, and
// an action will delete something.

import { h } from "../core/dom.js";
import { dateTime, shortDateTime } from "../core/format.js";
import { reloadPage } from "../core/router.js";
import { notice } from "./parts.js";

const STALE_PAGE =
  "Nothing was done, because this was changed elsewhere after the page was loaded.";

export const staleSince = ({ since }) => `No fresh data since ${shortDateTime(since)}.`;

/** Takes what `poll` reports, and returns null while the data is fresh. */
export const staleNotice = (stale) =>
  stale && notice("warn", [h("strong", staleSince(stale)), " ", stale.reason]);

/** Explains why an action failed. `context` goes first, such as the name of a file. */
export function refusalNotice(error, context) {
  if (!error.isFromStalePage) return notice("bad", [context, error.message]);
  const onclick = () => {
    shown.remove();
    reloadPage();
  };
  const reload = h("button.button", { type: "button", onclick }, "Show it as it is now");
  const shown = notice("bad", [context, STALE_PAGE], reload);
  return shown;
}

/** Warns that an action deletes `what`, at once or else at the time `at`. */
export function deletionNotice(what, at) {
  const when = at ? `on ${dateTime(at)}` : "now";
  return notice("warn", ["This deletes ", what, " ", h("strong", when), ", for good."]);
}
