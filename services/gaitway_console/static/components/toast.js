import { notice } from "./parts.js";

const SHOWN_MS = { good: 4000, bad: 10_000 };

export function toast(text, tone = "good") {
  const shown = document.getElementById("toasts").appendChild(notice(tone, text));
  setTimeout(() => shown.remove(), SHOWN_MS[tone]);
}
