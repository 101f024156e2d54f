import { Problem } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { button } from "./controls.js";
import { empty } from "./parts.js";

const RETRY_MS = 3000;

export const loading = (label = "Loading") =>
  h(".loading", { role: "status", "aria-label": label }, h("i"), h("i"), h("i"));

/**
 * Shows a placeholder, then what `build(reload)` resolves to, or its error. After an outage it
 * tries again by itself. Its `reload()` keeps the old content until the new is ready.
 */
export function load(build) {
  const region = h(".region", loading());
  let latest = 0;
  region.reload = async () => {
    const turn = ++latest;
    const isWanted = () => turn === latest && region.isConnected;
    let content;
    try {
      content = await build(region.reload);
    } catch (error) {
      if (!(error instanceof Problem)) reportError(error);
      if (error.mayPass) setTimeout(() => isWanted() && region.reload(), RETRY_MS);
      content = failure(error, region.reload);
    }
    if (turn === latest) fill(region, content);
  };
  region.reload();
  return region;
}

function failure(error, retry) {
  const again = button("Try again", retry, { picture: "refresh" });
  const shown =
    error.status === 404
      ? empty("search", "Not here", error.message)
      : empty("alert", "This could not be loaded", error.message, again);
  return h(".failure", { role: "alert" }, shown);
}
