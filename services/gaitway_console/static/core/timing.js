import { Problem } from "./problem.js";

const RETRY_MS = 1500;
/** Data counts as stale when the request for it has taken this long. */
const SLOW_MS = 5000;
const THROTTLE_MS = 1000;
const DEBOUNCE_MS = 200;

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export async function whenVisible() {
  while (document.hidden) {
    await new Promise((shown) =>
      document.addEventListener("visibilitychange", shown, { once: true }),
    );
  }
}

/**
 * Repeats `step` while the tab is visible, until `signal` is aborted. While it fails or hangs,
 * `onStale` gets `{ since, reason }`, where `since` is its last success. After a success it gets null.
 */
export async function poll(step, { everyMs, firstAfterMs = 0, signal, onStale }) {
  let since = Date.now();
  await pause(firstAfterMs);
  while (!signal.aborted) {
    const slow = setTimeout(onStale, SLOW_MS, { since, reason: "Gaitway is not answering." });
    try {
      await step().finally(() => clearTimeout(slow));
      since = Date.now();
      onStale(null);
      await pause(everyMs);
    } catch (error) {
      if (!(error instanceof Problem)) reportError(error);
      onStale({ since, reason: error.message });
      await pause(RETRY_MS);
    }
    await whenVisible();
  }
}

/** Unlike `debounce`, this still acts while the calls keep coming, as events do on a busy site. */
export function throttle(action, signal) {
  let timer;
  return () => {
    timer ??= setTimeout(() => {
      timer = null;
      if (!signal.aborted) action();
    }, THROTTLE_MS);
  };
}

export function debounce(action) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, DEBOUNCE_MS);
  };
}
