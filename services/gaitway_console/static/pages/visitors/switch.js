// The switch that links strangers' sightings into visitors, and what it does.

import { button } from "../../components/controls.js";
import { dialog } from "../../components/dialog.js";
import { deletionNotice } from "../../components/notices.js";
import { badge, card, notice } from "../../components/parts.js";
import { toast } from "../../components/toast.js";
import { api } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { count } from "../../core/format.js";
import { links } from "../../core/router.js";
import { may } from "../../core/session.js";

const ABOUT = "Follows people who are not enrolled, and who have not agreed to it.";

export function linkingCard(policy, reload) {
  const isOn = policy.link_visitors;
  const hours = Math.min(policy.passers_by_hours, 24 * policy.sightings_days);
  const effects = [
    "Unknown sightings of one person, those held now too, are linked across cameras into a visitor.",
    "Operators see who comes often, and which way they go.",
    `Nothing is kept longer for it. A visitor goes with their last sighting, after ${count(hours, "hour")}.`,
    "Nobody is enrolled until an admin names them. You need a lawful basis for the linking itself.",
  ];
  const save = async () => {
    await api.patch("/settings", { link_visitors: !isOn }, { ifUnchanged: policy });
    toast(isOn ? "Linking is off." : "Linking is on.");
    await reload();
  };
  const control = isOn
    ? button("Turn linking off", () => confirmOff(save))
    : button("Turn linking on", save, { kind: "primary" });
  const state = isOn ? { label: "On", tone: "good" } : { label: "Off", tone: "quiet" };
  return card(
    "Link visitors",
    { about: ABOUT, actions: badge(state) },
    h(
      "ul.advice",
      effects.map((effect) => h("li", effect)),
    ),
    nothingToLink(policy),
    may("admin") ? h(".actions", control) : h("p.muted", "Only an admin can switch it."),
  );
}

/** Warns if the retention periods leave nothing that could be linked. */
export function nothingToLink({ passers_by_hours, frames_hours }) {
  if (passers_by_hours && frames_hours) return null;
  const why = passers_by_hours ? "keeps no frames of live walks" : "only counts passers-by";
  const settings = h("a", { href: links.retention() }, "retention periods");
  return notice("warn", [`This site ${why}, so there can be no visitors. See its `, settings, "."]);
}

function confirmOff(submit) {
  dialog("Turn linking off?", {
    about: "The sightings stay.",
    warnings: () => deletionNotice("all visitors, with the splits and joins that people made,"),
    action: "Turn linking off",
    kind: "danger",
    submit,
  });
}
