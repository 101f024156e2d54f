import { h } from "../core/dom.js";
import { icon } from "./icon.js";
import { toastRefusal } from "./toast.js";

/** Runs `action` unless `control` is busy with it already. Unlike `disabled`, this keeps focus. */
export async function whileBusy(control, action, onError) {
  if (control.ariaBusy) return;
  control.ariaBusy = "true";
  try {
    await action();
  } catch (error) {
    onError(error);
  } finally {
    control.ariaBusy = null;
  }
}

/**
 * `kind` is `primary`, `danger` or `plain`. With `iconOnly`, the label becomes the tooltip.
 * `fullLabel` tells screen readers which of several like buttons this is.
 */
export function button(label, action, { iconName, kind, iconOnly, fullLabel } = {}) {
  const onclick = () => whileBusy(control, action, toastRefusal);
  const named = iconOnly ? { "aria-label": label, title: label } : { "aria-label": fullLabel };
  const control = h(
    "button.button",
    { type: "button", "data-kind": kind, onclick, ...named },
    iconName && icon(iconName),
    !iconOnly && h("span", label),
  );
  return control;
}

export function linkButton(label, href, { iconName, kind } = {}) {
  return h("a.button", { href, "data-kind": kind }, iconName && icon(iconName), label);
}

export const field = (label, control, hint) =>
  h("label.field", h("span", label), control, hint && h("small", hint));

export const input = (name, attributes) => h("input", { name, autocomplete: "off", ...attributes });

/** `options` holds pairs of a value and its label. A `chosen` value that they lack is added. */
export function select(name, options, chosen) {
  const option = ([value, label]) => h("option", { value, selected: value === chosen }, label);
  const isMissing = chosen && !options.some(([value]) => value === chosen);
  return h("select", { name }, options.map(option), isMissing && option([chosen, chosen]));
}

export const choice = (type, name, value, label, checked) =>
  h("label.choice", h("input", { type, name, value, checked }), label);

/** Makes a segmented control of radio buttons. `options` maps labels to values. */
export function segments(label, options, onChoose, chosen = Object.values(options)[0]) {
  const name = `segments-${Math.random()}`;
  const segment = ([text, value]) => {
    const onchange = () => onChoose(value);
    return h(
      "label",
      h("input", { type: "radio", name, checked: value === chosen, onchange }),
      text,
    );
  };
  return h(
    ".segments",
    { role: "radiogroup", "aria-label": label },
    Object.entries(options).map(segment),
  );
}

export function searchBox(label, oninput, value) {
  const attributes = { type: "search", placeholder: label, "aria-label": label, maxlength: 200 };
  // Enter would submit a dialog with a choice from before the search.
  const onkeydown = (event) => event.key === "Enter" && event.preventDefault();
  return h(".search", icon("search"), input(null, { ...attributes, oninput, onkeydown, value }));
}
