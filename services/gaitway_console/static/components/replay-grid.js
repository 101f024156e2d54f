import { h } from "../core/dom.js";
import { paged } from "./paged.js";
import { Player } from "./player.js";

/** Each replay is a request for frames, and an entry in the audit log. */
const REPLAYS_AT_A_TIME = 8;

/** Shows an API list as a grid of `entry(item, player)`. It takes the other options of `paged`. */
export function replayGrid(address, { entry, ...options }) {
  const player = new Player();
  const frame = () => {
    const grid = h("ol.tracks");
    return [h(".stack", player.controls(), grid), grid];
  };
  const listed = (item) => h("li.stack.tight", entry(item, player));
  return paged(address, { size: REPLAYS_AT_A_TIME, frame, entry: listed, ...options });
}
