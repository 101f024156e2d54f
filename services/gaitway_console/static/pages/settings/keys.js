import { button, choice, field, input } from "../../components/controls.js";
import { dialog, showSecret } from "../../components/dialog.js";
import { badge, card, empty, twoLines } from "../../components/parts.js";
import { pagedTable } from "../../components/table.js";
import { allItems, api, path } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { day, sentence } from "../../core/format.js";
import { fieldProblem } from "../../core/problem.js";
import { session } from "../../core/session.js";

const ROLES = {
  viewer: "Reads sightings and cameras' health.",
  operator: "Also watches, matches and reviews.",
  admin: "Also enrols, erases and changes settings.",
  camera: "Only sends frames, as the cameras named.",
};

const isOwn = (key) => key.id === session.me.id;

export function keysTab() {
  const columns = {
    Name: (key) =>
      h(".row", h("strong", key.name), isOwn(key) && badge({ label: "Yours", tone: "accent" })),
    Role: (key) => (key.camera ? `Camera ${key.camera.replaceAll(",", ", ")}` : sentence(key.role)),
    Made: (key) => day(key.created_at),
    Action: (key) =>
      button("Revoke", () => revoke(key, list.reload), {
        kind: "plain",
        fullLabel: `Revoke ${key.name}`,
      }),
  };
  const whenEmpty = () => empty("key", "No keys", "Make one for each person and camera.");
  const list = pagedTable("/keys", { columns, whenEmpty });
  const add = button("New key", () => create(list.reload), { iconName: "add", kind: "primary" });
  const about =
    "Give each person, dashboard and camera its own, so that the audit log can tell them apart.";
  return card("Keys", { about, actions: add }, list);
}

function create(reload) {
  const role = ([name, about]) =>
    choice("radio", "role", name, twoLines(sentence(name), about), name === "viewer");
  const hint =
    "Letters, digits, - and _, with commas between a node's cameras. Left empty, it is the key's name.";
  const camera = field("Camera's name", input("camera"), hint);
  camera.classList.add("for-cameras");
  const submit = async (values) => {
    const name = values.get("name").trim();
    if (!name) throw fieldProblem("name", "Give the key a name.");
    // The server would number a repeated name, so that a program can replace its key.
    const isTaken = (key) => key.name.toLowerCase() === name.toLowerCase();
    if ((await allItems("/keys")).some(isTaken))
      throw fieldProblem("name", "Another key has taken this name.");
    const isCamera = values.get("role") === "camera";
    const body = {
      name,
      role: values.get("role"),
      camera: isCamera
        ? values
            .get("camera")
            .trim()
            .replace(/\s*,\s*/g, ",") || name
        : null,
    };
    return api.post("/keys", body);
  };
  dialog("New key", {
    fields: [
      field(
        "Name",
        input("name", { required: true, maxlength: 200 }),
        "Who or what will use it. No two keys share a name.",
      ),
      h(".picker", { role: "radiogroup", "aria-label": "Role" }, Object.entries(ROLES).map(role)),
      camera,
    ],
    action: "Make the key",
    submit,
    done: (issued) => {
      reload();
      showSecret(
        `The key for ${issued.name}`,
        "Whoever holds it can act in this role.",
        issued.key,
      );
    },
  });
}

function revoke(key, done) {
  dialog(`Revoke ${key.name}?`, {
    about: isOwn(key)
      ? "This is your own key: you will be signed out."
      : "It stops working at once.",
    action: "Revoke the key",
    kind: "danger",
    submit: () => api.delete(path`/keys/${key.id}`),
    done,
  });
}
