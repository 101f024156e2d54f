import { Problem } from "./api.js";

const RETRY_MS = 1500;

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export async function whenVisible() {
  while (document.hidden) {
    await new Promise((shown) =>
      document.addEventListener("visibilitychange", shown, { once: true }),
    );
  }
}

/** Repeats `step` while the tab is in view, through any outage, until `signal` is aborted. */
export async function poll(step, everyMs, signal) {
  while (!signal.aborted) {
    try {
      await step();
      await pause(everyMs);
    } catch (error) {
      if (!(error instanceof Problem)) reportError(error);
      await pause(Math.max(everyMs, RETRY_MS));
    }
    await whenVisible();
  }
}

export function debounce(action, delayMs = 200) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(action, delayMs);
  };
}
