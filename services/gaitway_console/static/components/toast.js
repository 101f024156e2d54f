import { refusalNotice } from "./notices.js";
import { notice } from "./parts.js";

export function showFor(ms, shown) {
  document.getElementById("toasts").append(shown);
  setTimeout(() => shown.remove(), ms);
}

export const toast = (text) => showFor(4000, notice("good", text));

export const toastRefusal = (error, context) => showFor(15_000, refusalNotice(error, context));
