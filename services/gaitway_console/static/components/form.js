import { fill, h } from "../core/dom.js";
import { whileBusy } from "./controls.js";
import { checkFields, clearFieldErrors, showFieldErrors } from "./field-errors.js";
import { refusalNotice } from "./notices.js";
import { toastRefusal } from "./toast.js";

/**
 * Makes a form that calls `submit(FormData)`. A refusal is shown in it, and what was typed stays.
 * `warnings(FormData)` returns notices of what submitting would do, and follows every change.
 */
export function form({ fields, action, kind = "primary", submit, warnings, beside }) {
  const [warned, refusal] = [h(".stack.tight.slot", { role: "status" }), h(".slot")];
  const confirm = action && h("button.button", { "data-kind": kind }, action);
  const warn = () => fill(warned, warnings?.(new FormData(element)));
  const refuse = (error) => {
    // Its dialog may have been closed, or its page left, before the answer came.
    if (!element.isConnected) toastRefusal(error);
    else if (!showFieldErrors(element, error)) fill(refusal, refusalNotice(error));
    element.querySelector("[aria-invalid]")?.focus();
  };
  const checkAndSubmit = () => {
    fill(refusal);
    clearFieldErrors(element);
    checkFields(element);
    return submit(new FormData(element));
  };
  const onsubmit = (event) => {
    event.preventDefault();
    if (confirm) whileBusy(confirm, checkAndSubmit, refuse);
  };
  const element = h(
    "form.stack",
    { novalidate: true, onsubmit, oninput: warn },
    fields,
    warned,
    refusal,
    h(".actions", beside, confirm),
  );
  warn();
  return element;
}
