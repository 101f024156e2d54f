// Tells of alerts on every page: the latest in a corner, and their number in the menu.

import { button } from "../../components/controls.js";
import { notice } from "../../components/parts.js";
import { showFor } from "../../components/toast.js";
import { fill, h } from "../../core/dom.js";
import { onEvents } from "../../core/events.js";
import { number } from "../../core/format.js";
import { links } from "../../core/router.js";
import { headline } from "../../core/who.js";
import { placeAndTime } from "../../core/words.js";

const SHOWN_MS = 20_000;

/** Counts the alerts that have come since their page was last open in this tab. */
export const unseenAlerts = h("span.badge.slot", { "data-tone": "bad" });

export function announceAlerts() {
  let [unseen, shown] = [0, null];
  const recount = (added) => {
    unseen = location.hash.split("?")[0] === links.alerts() ? 0 : unseen + added;
    fill(unseenAlerts, unseen > 0 && [number(unseen), h("span.visually-hidden", " new")]);
  };
  const dismiss = () => shown?.remove();
  const announce = (alert, type) => {
    recount(type === "alert" ? 1 : 0);
    dismiss();
    const close = button("Dismiss", dismiss, { iconName: "close", kind: "plain", iconOnly: true });
    shown = notice(alert.withdrawn ? "quiet" : "warn", inWords(alert), close);
    showFor(SHOWN_MS, shown);
  };
  onEvents(["alert", "alert-update"], announce);
  onEvents(["erasure"], dismiss);
  addEventListener("hashchange", () => recount(0));
}

function inWords({ rule, sighting, late, corrected_at, withdrawn }) {
  const mark = withdrawn
    ? "Withdrawn: "
    : corrected_at
      ? "Corrected: "
      : late
        ? "Arrived late: "
        : "";
  return [
    h("strong", mark, rule.name),
    h("br"),
    h("a", { href: links.sighting(sighting.id) }, headline(sighting)),
    ` · ${placeAndTime(sighting)}`,
  ];
}
