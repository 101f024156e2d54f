import { field, input, select } from "../../components/controls.js";
import { filterBar } from "../../components/filter-bar.js";
import { load } from "../../components/load.js";
import { card, empty } from "../../components/parts.js";
import { pagedTable } from "../../components/table.js";
import { allItems } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { count, dateTime, day, sentence } from "../../core/format.js";
import { links } from "../../core/router.js";
import { visitorName } from "../../core/words.js";

const ACTIONS = {
  "create-subject": "Added a subject",
  "change-subject": "Edited a subject",
  enroll: "Enrolled walks",
  "delete-walk": "Deleted a walk",
  settle: "Settled a doubt",
  merge: "Merged subjects",
  export: "Exported a subject",
  erase: "Erased a subject",
  match: "Matched a file",
  verify: "Checked a file",
  review: "Reviewed a sighting",
  replay: "Replayed a walk",
  measure: "Read measurements",
  snapshot: "Looked at a snapshot",
  "search-similar": "Asked where else",
  "enroll-visitor": "Named a visitor",
  "split-visitor": "Split a visitor",
  "join-visitors": "Joined visitors",
  "erase-visitor": "Erased a visitor",
  "search-sightings": "Searched sightings",
  "export-sightings": "Exported sightings",
  "create-key": "Made a key",
  "revoke-key": "Revoked a key",
  "create-webhook": "Added a webhook",
  "delete-webhook": "Deleted a webhook",
  "create-rule": "Added a rule",
  "change-rule": "Changed a rule",
  "delete-rule": "Deleted a rule",
  "change-settings": "Changed settings",
  "forget-camera": "Forgot a camera",
  restore: "Restored a backup",
};

/** The filter takes the start of an internal id, so a shortened one can be typed into it. */
const uidLink = (uid, name) =>
  h(
    name ? "a" : "a.code",
    { href: links.audit({ subject_uid: uid }), title: uid },
    name ?? uid.slice(0, 8),
  );

/** These put a name or a link in the place of an id in an entry's details. */
const DETAILS = {
  key: (id, entry) => `Key ${entry.target_name ?? id}`,
  webhook: (id, entry) => `Webhook ${entry.target_name ?? id}`,
  rule: (id, entry) => `Rule ${entry.target_name ?? id}`,
  sighting: (id) => h("a", { href: links.sighting(id) }, "The sighting"),
  other_uid: (uid) => ["Took over ", uidLink(uid)],
  visitor: (id) => h("a", { href: links.visitor(id) }, visitorName(id)),
  other: (id) => h("a", { href: links.visitor(id) }, visitorName(id)),
  walk: (id) => h("span", { title: id }, "1 walk"),
  walks: (walks) => h("span", { title: walks }, count(walks.length ?? walks, "walk")),
};

const COLUMNS = {
  When: (entry) => dateTime(entry.at),
  Key: (entry) => entry.key_name ?? h("span.muted", "Gaitway itself"),
  Did: (entry) => h("strong", ACTIONS[entry.action] ?? sentence(entry.action)),
  Subject: ({ subject_uid, subject, subject_name }) =>
    subject_uid && [
      uidLink(subject_uid, subject_name ?? subject),
      !subject && h("small.muted", " erased"),
    ],
  Detail: (entry) => {
    const parts = Object.entries(entry.detail).map(([name, value], place) => [
      place > 0 && " · ",
      DETAILS[name]?.(value, entry) ?? `${sentence(name)} ${value}`,
    ]);
    return parts.length > 0 && h("span.muted", parts);
  },
};

export function auditTab({ query }) {
  const show = (keys) => {
    const bar = filterBar({
      query,
      fields: filterFields(query, keys),
      onChange: () => list.reload(),
    });
    const whenEmpty = () => empty("list", "No entries", "Nothing in the log passes these filters.");
    const list = pagedTable("/audit", { columns: COLUMNS, query: bar.read, whenEmpty });
    return h(".stack", bar, list);
  };
  const about = "Which key did what, and when. Of an erased subject, only a random id is left.";
  return card(
    "Audit log",
    { about },
    load(() => allItems("/keys", { revoked: true }), show),
  );
}

function filterFields(query, keys) {
  const keyOptions = keys
    .filter((key) => !key.camera)
    .map(({ id, name, revoked_at }) => [
      id,
      revoked_at ? `${name} (revoked ${day(revoked_at)})` : name,
    ]);
  const text = (name) =>
    input(name, { value: query[name], placeholder: "Anybody", maxlength: 200 });
  return [
    field("Action", select("action", [["", "Any"], ...Object.entries(ACTIONS)], query.action)),
    field("Key", select("key_id", [["", "Any"], ...keyOptions], query.key_id)),
    field("Subject's id", text("subject")),
    field("Internal id, or its start", text("subject_uid")),
  ];
}
