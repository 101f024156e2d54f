import { button, choice, field, input } from "../../components/controls.js";
import { dialog, showSecret } from "../../components/dialog.js";
import { badge, card, empty, twoLines } from "../../components/parts.js";
import { pagedTable } from "../../components/table.js";
import { api, path } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { number, shortDateTime, sentence } from "../../core/format.js";

const EVENTS = [
  "sighting",
  "update",
  "review",
  "merge",
  "erasure",
  "camera-offline",
  "camera-online",
];

export function webhooksTab() {
  const columns = {
    Address: ({ url, events }) =>
      twoLines(url, events.length === EVENTS.length ? "All events" : events.join(", ")),
    State: (hook) =>
      h(".row", badge(stateOf(hook)), hook.last_error && h("small.muted", hook.last_error)),
    Waiting: (hook) => number(hook.waiting),
    "Last tried": (hook) => (hook.last_attempt_at ? shortDateTime(hook.last_attempt_at) : "–"),
    Action: (hook) => button("Delete", () => remove(hook, list.reload), { kind: "plain" }),
  };
  const whenEmpty = () =>
    empty("upload", "No webhooks", "Add one to tell another system of each sighting.");
  const list = pagedTable("/webhooks", { columns, whenEmpty });
  const add = button("New webhook", () => create(list.reload), {
    iconName: "add",
    kind: "primary",
  });
  const about = "Events are posted to each address, signed, and sent again if they fail.";
  return card("Webhooks", { about, actions: add }, list);
}

function stateOf({ last_error, last_attempt_at }) {
  if (last_error) return { label: "Failing", tone: "bad" };
  return last_attempt_at
    ? { label: "Delivering", tone: "good" }
    : { label: "Not yet tried", tone: "quiet" };
}

function create(reload) {
  const events = EVENTS.map((type) => choice("checkbox", "events", type, sentence(type), true));
  const submit = (values) => {
    if (!values.has("events")) throw new Error("Choose at least one event.");
    return api.post("/webhooks", { url: values.get("url"), events: values.getAll("events") });
  };
  dialog("New webhook", {
    fields: [
      field("Address", input("url", { type: "url", required: true, placeholder: "https://" })),
      h("fieldset.pair", h("legend", "Events"), events),
    ],
    action: "Add the webhook",
    submit,
    done: (issued) => {
      reload();
      showSecret(
        "The webhook's secret",
        "The receiver checks each event's signature with it.",
        issued.secret,
      );
    },
  });
}

function remove(hook, done) {
  dialog("Delete this webhook?", {
    about: `Events that are still waiting for ${hook.url} are dropped.`,
    action: "Delete the webhook",
    kind: "danger",
    submit: () => api.delete(path`/webhooks/${hook.id}`),
    done,
  });
}
