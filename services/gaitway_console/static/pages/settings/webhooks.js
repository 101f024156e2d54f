import { button, choice, field, input } from "../../components/controls.js";
import { dialog, showSecret } from "../../components/dialog.js";
import { camerasPicker, listPicker, subjectsPicker } from "../../components/list-picker.js";
import { load } from "../../components/load.js";
import { deletionNotice } from "../../components/notices.js";
import { badge, card, empty, twoLines } from "../../components/parts.js";
import { table } from "../../components/table.js";
import { allItems, api, path } from "../../core/api.js";
import { cameraLabel } from "../../core/cameras.js";
import { h } from "../../core/dom.js";
import { count, number, shortDateTime, sentence } from "../../core/format.js";
import { listInWords } from "../../core/words.js";

const EVENTS = [
  "sighting",
  "update",
  "review",
  "alert",
  "alert-update",
  "merge",
  "erasure",
  "camera-offline",
  "camera-online",
];

const REFRESH_MS = 3000;

export function webhooksTab({ signal }) {
  const columns = {
    Webhook: ({ name, url }) => twoLines(name, url),
    Events: (hook) =>
      h(
        ".rule",
        hook.events.length === EVENTS.length ? "All" : hook.events.join(", "),
        filtersInWords(hook),
      ),
    State: (hook) =>
      h(".row", badge(stateOf(hook)), hook.last_error && h("small.muted", hook.last_error)),
    Waiting: (hook) => number(hook.waiting),
    "Last tried": (hook) => (hook.last_attempt_at ? shortDateTime(hook.last_attempt_at) : "–"),
    Action: (hook) =>
      button("Delete", () => remove(hook, list.reload), {
        kind: "plain",
        fullLabel: `Delete ${hook.name}`,
      }),
  };
  const whenEmpty = () =>
    empty("upload", "No webhooks", "Add one to tell another system of sightings or alerts.");
  const show = (hooks) => (hooks.length ? table(columns, hooks) : whenEmpty());
  const list = load(() => allItems("/webhooks"), show, { everyMs: REFRESH_MS, signal });
  const add = button("New webhook", () => create(list.reload), {
    iconName: "add",
    kind: "primary",
  });
  const about = "Events are posted to each address, signed, and sent again if they fail.";
  return card("Webhooks", { about, actions: add }, list);
}

function filtersInWords({ cameras, subjects, rules }) {
  const line = (text) => text && h("small.muted", text);
  return [
    line(cameras && `Cameras: ${listInWords(cameras.map(cameraLabel))}`),
    line(subjects && `Subjects: ${listInWords(subjects)}`),
    line(rules && `Alerts of ${count(rules.length, "rule")}`),
  ];
}

function stateOf({ last_error, last_attempt_at }) {
  if (last_error) return { label: "Failing", tone: "bad" };
  return last_attempt_at
    ? { label: "Delivering", tone: "good" }
    : { label: "Not yet tried", tone: "quiet" };
}

function create(reload) {
  const events = EVENTS.map((type) => choice("checkbox", "events", type, sentence(type), true));
  const offer = async () => (await allItems("/rules")).map(({ id, name }) => [id, name]);
  const [cameras, subjects, rules] = [
    camerasPicker(),
    subjectsPicker(),
    listPicker("Rules", { offer }),
  ];
  const submit = (values) => {
    if (!values.has("events")) throw new Error("Choose at least one event.");
    const name = values.get("name").trim() || undefined;
    return api.post("/webhooks", {
      name,
      url: values.get("url"),
      events: values.getAll("events"),
      cameras: cameras.chosen,
      subjects: subjects.chosen,
      rules: rules.chosen,
    });
  };
  dialog("New webhook", {
    fields: [
      field("Address", input("url", { type: "url", required: true, placeholder: "https://" })),
      field("Name", input("name", { maxlength: 200 }), "Left empty, it is the address's host."),
      h("fieldset.pair.narrow", h("legend", "Events"), events),
      h(
        "fieldset.stack.tight",
        h("legend", "Only those of"),
        cameras,
        subjects,
        rules,
        h("small.muted", "Merges and erasures pass these filters."),
      ),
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
  dialog(`Delete ${hook.name}?`, {
    about: hook.url,
    warnings: () => deletionNotice("the webhook and any events that still wait for it"),
    action: "Delete the webhook",
    kind: "danger",
    submit: () => api.delete(path`/webhooks/${hook.id}`),
    done,
  });
}
