import { Problem } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { button } from "./controls.js";
import { empty } from "./parts.js";

const RETRY_MS = 3000;

export const loading = (label = "Loading") =>
  h(".loading", { role: "status", "aria-label": label }, h("i"), h("i"), h("i"));

/**
 * Shows a placeholder, then what `ask(reload)` resolves to, or its error. After an outage it
 * tries again by itself. Its `reload()` keeps the old content until the new is ready.
 *
 * Answers may come in any order, so whatever touches lasting elements belongs in `show(answer)`,
 * which gets only the latest and returns the content.
 */
export function load(ask, show = (content) => content) {
  const region = h(".region", loading());
  let latest = 0;
  region.reload = async () => {
    const attempt = ++latest;
    const isLatest = () => attempt === latest;
    try {
      const answer = await ask(region.reload);
      if (!isLatest()) return;
      const focused = document.activeElement;
      fill(region, show(answer));
      // A lasting element loses its focus by being moved.
      if (region.contains(focused)) focused.focus({ preventScroll: true });
    } catch (error) {
      if (!(error instanceof Problem)) reportError(error);
      const retry = () => isLatest() && region.isConnected && region.reload();
      if (error.isTransient) setTimeout(retry, RETRY_MS);
      if (isLatest()) fill(region, failure(error, region.reload));
    }
  };
  region.reload();
  return region;
}

function failure(error, retry) {
  const again = button("Try again", retry, { iconName: "refresh" });
  const shown =
    error.status === 404
      ? empty("search", "Not here", error.message)
      : empty("alert", "This could not be loaded", error.message, again);
  return h(".failure", { role: "alert" }, shown);
}
