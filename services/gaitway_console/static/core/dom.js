// Builds elements. A string only becomes a text node or an attribute's value, never markup.

const isShown = (value) => value !== null && value !== undefined && value !== false;

/**
 * Makes an element, as in `h("a.button", { href, onclick }, "Open")`. The attributes are optional
 * and the default tag is `div`. Children may be nested; null, undefined and false are skipped.
 */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (!isShown(value)) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children.flat(Infinity).filter(isShown));
  return element;
}

const CONTROLS = "a[href], button, input, select";
const nameOf = (control) => control.ariaLabel ?? control.href ?? control.textContent;

/** Replaces an element's children. The focus moves to the new control of the same name. */
export function fill(element, ...children) {
  const focused = document.activeElement;
  const hadFocus = element.contains(focused);
  element.replaceChildren(...children.flat(Infinity).filter(isShown));
  if (hadFocus && !element.contains(document.activeElement)) focusSuccessor(element, focused);
  return element;
}

/** Focuses the control in `element` that has the name of `focused`, which was replaced. */
export function focusSuccessor(element, focused) {
  const controls = [...element.querySelectorAll(CONTROLS)];
  const successor = controls.find((control) => nameOf(control) === nameOf(focused));
  (successor ?? element.closest("[tabindex]"))?.focus({ preventScroll: true });
}

/** Returns a form's non-empty values by name. */
export function formValues(form) {
  return Object.fromEntries([...new FormData(form)].filter(([, value]) => value !== ""));
}
