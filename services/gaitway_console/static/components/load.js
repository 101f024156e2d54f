import { fill, h } from "../core/dom.js";
import { Problem } from "../core/problem.js";
import { poll } from "../core/timing.js";
import { button } from "./controls.js";
import { clearFiltersButton } from "./filter-bar.js";
import { staleNotice } from "./notices.js";
import { empty } from "./parts.js";

const RETRY_MS = 3000;

export const loading = (label = "Loading") =>
  h(".loading", { role: "status", "aria-label": label }, h("i"), h("i"), h("i"));

/**
 * Makes a region that shows a placeholder, then what `request(reload)` resolves to, or its error.
 * After an outage it tries again by itself. Answers may come in any order, so code that changes
 * lasting elements belongs in `show(answer)`, which gets only the latest and returns the content.
 *
 * Its `reload()` is for content that is known to have changed, so an error replaces the content.
 * With `refresh`, which holds `everyMs` and `signal`, it also loads regularly. If that fails, the
 * content stays and is marked as stale.
 */
export function load(request, show = (content) => content, refresh = null) {
  const region = h(".region", loading());
  const staleness = refresh && h(".slot.staleness", { role: "status" });
  let latest = 0;
  const update = async (attempt) => {
    const answer = await request(region.reload);
    if (attempt !== latest) return;
    const focused = document.activeElement;
    fill(region, staleness && fill(staleness), show(answer));
    // A lasting element loses its focus by being moved.
    if (region.contains(focused)) focused.focus({ preventScroll: true });
  };
  region.reload = async () => {
    const attempt = ++latest;
    try {
      await update(attempt);
    } catch (error) {
      if (!(error instanceof Problem)) reportError(error);
      const retry = () => attempt === latest && region.isConnected && region.reload();
      if (error.isTransient) setTimeout(retry, RETRY_MS);
      if (attempt === latest) fill(region, failure(error, region.reload));
    }
  };
  region.reload();
  if (refresh) {
    const onStale = (stale) => fill(staleness, staleNotice(stale));
    poll(() => update(latest), { ...refresh, firstAfterMs: refresh.everyMs, onStale });
  }
  return region;
}

function failure({ status, message }, retry) {
  const again = button("Try again", retry, { iconName: "refresh" });
  const shown = {
    404: empty("search", "Not here", message),
    422: empty("search", "These filters cannot be applied", message, clearFiltersButton()),
  }[status];
  const otherwise = empty("alert", "This could not be loaded", message, again);
  return h(".failure", { role: "alert" }, shown ?? otherwise);
}
