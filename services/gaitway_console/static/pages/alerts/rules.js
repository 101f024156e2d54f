import { button } from "../../components/controls.js";
import { dialog } from "../../components/dialog.js";
import { load } from "../../components/load.js";
import { deletionNotice } from "../../components/notices.js";
import { badge, card, empty, withCode } from "../../components/parts.js";
import { subjectNames } from "../../components/subject-names.js";
import { table } from "../../components/table.js";
import { allItems, api, path } from "../../core/api.js";
import { cameraLabel } from "../../core/cameras.js";
import { fill, h } from "../../core/dom.js";
import { onEvents } from "../../core/events.js";
import { count, duration, shortDateTime } from "../../core/format.js";
import { links } from "../../core/router.js";
import { pause } from "../../core/timing.js";
import { listInWords } from "../../core/words.js";
import { editRule } from "./rule-form.js";

const ABOUT = "A rule fires once for a walk. Its alerts also go to webhooks and to MQTT.";
const WAYS = { in: "coming in", out: "going out" };

export function rulesTab({ signal }) {
  const show = (rules) =>
    rules.length
      ? table(columns(list.reload), rules)
      : empty(
          "bell",
          "No rules yet",
          "Be told when a stranger comes in, or when somebody goes out at night.",
        );
  const list = load(() => allItems("/rules"), show);
  onEvents(["erasure", "merge"], list.reload, signal);
  const add = button("New rule", () => editRule(null, list.reload), {
    iconName: "add",
    kind: "primary",
  });
  return card("Rules", { about: ABOUT, actions: add }, list);
}

function columns(reload) {
  // A preview reads many sightings, so they are asked for one after another.
  let previews = Promise.resolve();
  const preview = ({ id }) => {
    const cell = h("span", h("span.muted", "Counting…"));
    const fetchOne = () =>
      api.get(path`/rules/${id}/preview`).then(
        ({ alerts, examined }) =>
          fill(cell, count(alerts, "time"), h("span.muted", ` in ${count(examined, "sighting")}`)),
        (error) => fill(cell, h("span.muted", error.message)),
      );
    previews = previews.then(() => pause(0)).then(() => cell.isConnected && fetchOne());
    return cell;
  };
  return {
    Rule: (rule) =>
      h(
        ".rule",
        h("strong", rule.name),
        h("small.muted", conditionsInWords(rule)),
        rule.problem && h("small.toned", { "data-tone": "warn" }, withCode(rule.problem)),
      ),
    State: ({ enabled }) =>
      badge(enabled ? { label: "On", tone: "good" } : { label: "Paused", tone: "quiet" }),
    "Would have fired": preview,
    "Last alert": ({ id, last_alert_at: at }) =>
      at ? h("a", { href: links.alerts({ rule: id }) }, shortDateTime(at)) : "–",
    Actions: (rule) => h(".actions.unwrapped", actions(rule, reload)),
  };
}

function conditionsInWords({ on, subjects, cameras, direction, hours, cooldown_s }) {
  return [
    on === "stranger" ? "A stranger" : subjects ? subjectNames(subjects) : "Any subject",
    WAYS[direction],
    `at ${cameras ? listInWords(cameras.map(cameraLabel)) : "any camera"}`,
    hours && `from ${hours.start} to ${hours.end} in ${hours.time_zone}`,
    cooldown_s > 0 && `at most once in ${duration(cooldown_s)} for each person`,
  ]
    .filter(Boolean)
    .map((part, place) => [place > 0 && ", ", part]);
}

function actions(rule, reload) {
  const address = path`/rules/${rule.id}`;
  const toggle = () => api.patch(address, { enabled: !rule.enabled }).then(reload);
  const remove = () =>
    dialog(`Delete ${rule.name}?`, {
      about: "To keep its alerts, pause it instead. The sightings stay.",
      warnings: () => deletionNotice("the rule and its alerts"),
      action: "Delete the rule",
      kind: "danger",
      submit: () => api.delete(address),
      done: reload,
    });
  const style = (iconName) => ({ iconName, kind: "plain", iconOnly: true });
  return [
    button(`Edit ${rule.name}`, () => editRule(rule, reload), style("edit")),
    button(
      `${rule.enabled ? "Pause" : "Resume"} ${rule.name}`,
      toggle,
      style(rule.enabled ? "pause" : "play"),
    ),
    button(`Delete ${rule.name}`, remove, style("erase")),
  ];
}
