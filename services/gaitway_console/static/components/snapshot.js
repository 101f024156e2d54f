import { nullIfNotFound, path, send } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { dialog } from "./dialog.js";

const ABOUT = "It is only for people to look at. Gaitway never recognises anybody by it.";

/** Shows a sighting's snapshot as a button that enlarges it. */
export function snapshot({ id, has_snapshot }) {
  if (!has_snapshot) return null;
  const place = h(".snapshot");
  const show = (bitmap) => {
    const onclick = () => dialog("Snapshot", { about: ABOUT, fields: picture(bitmap) });
    const named = { type: "button", "aria-label": "Enlarge the snapshot", onclick };
    fill(place, bitmap && h("button", named, picture(bitmap)));
  };
  fetchBitmap(id).then(show, () => fill(place, h("small.muted", "The snapshot did not load.")));
  return place;
}

/** An `img` cannot send the key, and the page's policy allows no `blob:` address. */
async function fetchBitmap(id) {
  const answer = await send("GET", path`/sightings/${id}/snapshot`).catch(nullIfNotFound);
  return answer && createImageBitmap(await answer.blob());
}

function picture(bitmap) {
  const { width, height } = bitmap;
  const canvas = h("canvas.picture", { width, height, role: "img", "aria-label": "The walker" });
  canvas.getContext("2d").drawImage(bitmap, 0, 0);
  return canvas;
}
