import { fill, h } from "../core/dom.js";
import { whileBusy } from "./controls.js";
import { notice } from "./parts.js";

/** Calls `submit(FormData)`. A refusal is shown in the form, and what was typed stays. */
export function form({ fields, action, kind = "primary", submit, beside }) {
  const refusal = h(".slot");
  const confirm = action && h("button.button", { "data-kind": kind }, action);
  const onsubmit = (event) => {
    event.preventDefault();
    fill(refusal);
    const attempt = () => submit(new FormData(event.target));
    if (confirm)
      whileBusy(confirm, attempt, (error) => fill(refusal, notice("bad", error.message)));
  };
  return h("form.stack", { onsubmit }, fields, refusal, h(".actions", beside, confirm));
}
