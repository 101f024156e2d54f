import { api } from "../core/api.js";
import { cameraLabel } from "../core/cameras.js";
import { h } from "../core/dom.js";
import { poll } from "../core/timing.js";
import { animatedCanvas } from "../drawing/canvas.js";
import { LiveScene } from "../drawing/live-scene.js";

const POLL_MS = 180;
const TIMEOUT_MS = 5000;
const CAMERAS_AT_ONCE = 64;
/** No frames are fetched for a view that has been off screen this long. */
const OFF_SCREEN_S = 1;

/**
 * Returns a function that makes a camera's live view. One request feeds all that are on screen,
 * and `onStale` hears of its failures as `poll` reports them.
 */
export function liveViews(signal, onStale) {
  const views = new Map();
  let cursor;
  let isStale = false;
  const fetchFrames = async () => {
    const isSeen = (name) => performance.now() / 1000 - views.get(name).onScreenS < OFF_SCREEN_S;
    const camera = [...views.keys()].filter(isSeen).slice(0, CAMERAS_AT_ONCE);
    if (!camera.length) return;
    const timeout = { signal: AbortSignal.timeout(TIMEOUT_MS) };
    const answer = await api.get("/cameras/live", { camera, cursor }, timeout);
    cursor = answer.next;
    for (const item of answer.items)
      views.get(item.camera).scene.add(item, performance.now() / 1000);
  };
  const report = (stale) => {
    if (stale || isStale) onStale(stale);
    isStale = stale !== null;
  };
  poll(fetchFrames, { everyMs: POLL_MS, signal, onStale: report });

  return (name) => {
    const view = { scene: new LiveScene(), onScreenS: -Infinity };
    views.set(name, view);
    const caption = h("small.in-view");
    const stateAt = (nowS) => {
      view.onScreenS = nowS;
      return view.scene.isEmptyAt(nowS) ? ["empty", isStale] : nowS;
    };
    const canvas = animatedCanvas(
      `What ${cameraLabel(name)} sees now`,
      stateAt,
      (context, size, nowS) => {
        const people = view.scene.paint(context, size, nowS);
        const text = isStale ? "" : `${people || "Nobody"} in view`;
        if (caption.textContent === text) return;
        caption.textContent = text;
        caption.dataset.tone = people ? "accent" : "quiet";
      },
    );
    return [canvas, caption];
  };
}
