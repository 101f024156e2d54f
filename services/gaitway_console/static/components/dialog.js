import { focusSuccessor, h } from "../core/dom.js";
import { button, input } from "./controls.js";
import { form } from "./form.js";
import { notice } from "./parts.js";
import { toast } from "./toast.js";

/**
 * Opens a modal `form`. When `submit` has succeeded, it closes and calls `done` with the outcome.
 * Without an `action` it has only a Close button.
 */
export function dialog(title, { about, done, submit, ...parts }) {
  const opener = document.activeElement;
  const close = () => {
    box.close();
    // An event may have redrawn the page behind the dialog, and with it the button that opened it.
    if (!opener.isConnected) focusSuccessor(document.querySelector("main"), opener);
  };
  const submitAndClose = async (values) => {
    const outcome = await submit(values);
    close();
    done?.(outcome);
  };
  const beside = button(parts.action ? "Cancel" : "Close", close);
  const box = h(
    "dialog",
    { "aria-label": title, onclose: () => box.remove() },
    h("header", h("h2", title), about && h("p.muted", about)),
    form({ ...parts, beside, submit: submitAndClose }),
  );
  document.body.append(box);
  box.showModal();
  return box;
}

export function showSecret(title, about, secret) {
  const shown = input(null, { value: secret, readonly: true, "aria-label": "Secret" });
  const copy = async () => {
    shown.select();
    if (!navigator.clipboard) throw new Error("Copy it by hand: this page is not on HTTPS.");
    await navigator.clipboard.writeText(secret);
    toast("Copied.");
  };
  dialog(title, {
    about,
    fields: [
      h(".secret", shown, button("Copy", copy, { iconName: "copy" })),
      notice("warn", "It is shown only this once."),
    ],
  });
}
