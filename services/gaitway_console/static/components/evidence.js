import { h } from "../core/dom.js";
import { number } from "../core/format.js";
import { card } from "./parts.js";

/** Odds beyond 1 in this many are too uncertain to show as a number. */
const RAREST = 1000;

/** Shows the evidence for the first candidate against the threshold for a match. */
export function evidenceCard({ evidence, threshold, confidence }) {
  if (evidence === null || threshold === null) return null;
  const fullScale = Math.max(2 * threshold, 1);
  const share = (value) => Math.min(Math.max(value / fullScale, 0.01), 1);
  const summary = `${number(evidence, 1)}, where a name needs ${number(threshold, 1)}`;
  const gauge = {
    role: "img",
    "aria-label": summary,
    "data-tone": evidence >= threshold ? "accent" : "warn",
    "--share": share(evidence),
    "--needed": share(threshold),
  };
  return card(
    "Evidence",
    { actions: h("small.muted", summary) },
    h(".gauge", gauge, h("span.bar"), h("i")),
    h("p.muted", strangersInWords(confidence)),
  );
}

function strangersInWords(confidence) {
  if (confidence === null)
    return "The gallery is too small to tell how often a stranger scores so high.";
  if (confidence < 0.5) return "Most strangers' walks would score as high.";
  const oneIn = Number((1 / (1 - confidence)).toPrecision(2));
  const odds = oneIn >= RAREST ? "Very few" : `About 1 in ${number(oneIn)}`;
  return `${odds} strangers' walks would score as high, judging by this gallery.`;
}
