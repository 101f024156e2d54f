import { fill, h } from "../core/dom.js";
import { throttle } from "../core/timing.js";
import { button } from "./controls.js";

/**
 * Keeps changes waiting behind a button, so that nothing moves under the pointer. The element's
 * `offer()` shows the button, and its `take()` hides it and calls `reload`.
 */
export function news(label, reload) {
  const slot = h(".slot", { role: "status" });
  const take = () => {
    fill(slot);
    return reload();
  };
  const offer = () => slot.firstChild ?? fill(slot, button(label, take, { iconName: "refresh" }));
  return Object.assign(slot, { offer, take });
}

/** Returns a listener that reloads a list for its news, or offers them if the list is in use. */
export function keepingUp(list, changes, signal) {
  const isInUse = () => scrollY > 0 || list.querySelector("tbody:is(:hover, :focus-within)");
  return throttle(() => (isInUse() ? changes.offer() : changes.take()), signal);
}
