import { fill, h } from "../core/dom.js";
import { whileBusy } from "./controls.js";
import { notice } from "./parts.js";
import { toast } from "./toast.js";

/** Calls `submit(FormData)`. A refusal is shown in the form, and what was typed stays. */
export function form({ fields, action, kind = "primary", submit, beside }) {
  const refusal = h(".slot");
  const confirm = action && h("button.button", { "data-kind": kind }, action);
  // Its dialog may have been closed, or its page left, before the answer came.
  const refuse = ({ message }) =>
    refusal.isConnected ? fill(refusal, notice("bad", message)) : toast(message, "bad");
  const onsubmit = (event) => {
    event.preventDefault();
    fill(refusal);
    if (confirm) whileBusy(confirm, () => submit(new FormData(event.target)), refuse);
  };
  return h("form.stack", { onsubmit }, fields, refusal, h(".actions", beside, confirm));
}
