import { field, input, select } from "../../components/controls.js";
import { filterBar } from "../../components/filter-bar.js";
import { load } from "../../components/load.js";
import { card, empty } from "../../components/parts.js";
import { pagedTable } from "../../components/table.js";
import { allItems, withQuery } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { dateTime, sentence } from "../../core/format.js";

const ACTIONS = {
  "create-subject": "Added a subject",
  "change-subject": "Edited a subject",
  enroll: "Enrolled walks",
  "delete-walk": "Deleted a walk",
  merge: "Merged subjects",
  export: "Exported a subject",
  erase: "Erased a subject",
  match: "Matched a file",
  verify: "Checked a file",
  review: "Reviewed a sighting",
  replay: "Replayed a walk",
  measure: "Read measurements",
  "search-sightings": "Searched sightings",
  "export-sightings": "Exported sightings",
  "create-key": "Made a key",
  "revoke-key": "Revoked a key",
  "create-webhook": "Added a webhook",
  "delete-webhook": "Deleted a webhook",
  "change-settings": "Changed settings",
  "forget-camera": "Forgot a camera",
  restore: "Restored a backup",
};

const shortened = (text) => text.replace(/\b([0-9a-f]{8})[0-9a-f]{8,}\b/g, "$1");

const COLUMNS = {
  When: (entry) => dateTime(entry.at),
  Key: (entry) => entry.key_name ?? h("span.muted", "Gaitway itself"),
  Did: (entry) => h("strong", ACTIONS[entry.action] ?? sentence(entry.action)),
  Subject: ({ subject_uid }) =>
    subject_uid &&
    h("a.code", { href: withQuery("#/settings/audit", { subject_uid }) }, shortened(subject_uid)),
  Detail: ({ detail }) => {
    const text = Object.entries(detail)
      .map(([name, value]) => `${sentence(name)} ${value}`)
      .join(" · ");
    return text && h("span.muted", { title: text }, shortened(text));
  },
};

export function auditTab(query) {
  let filters = query;
  const whenEmpty = () => empty("list", "No entries", "Nothing in the log passes these filters.");
  const list = pagedTable("/audit", { columns: COLUMNS, query: () => filters, whenEmpty });
  const filter = (chosen) => {
    filters = chosen;
    list.reload();
  };
  const bar = load(async () => {
    const keys = (await allItems("/keys")).filter((key) => !key.camera);
    return filterBar(
      filter,
      field("Action", select("action", [["", "Any"], ...Object.entries(ACTIONS)], filters.action)),
      field(
        "Key",
        select("key_id", [["", "Any"], ...keys.map((key) => [key.id, key.name])], filters.key_id),
      ),
      field(
        "Subject's internal id",
        input("subject_uid", { value: filters.subject_uid, placeholder: "Anybody" }),
      ),
    );
  });
  const about = "Which key did what, and when. It knows subjects only by a random id.";
  return card("Audit log", { about }, bar, list);
}
