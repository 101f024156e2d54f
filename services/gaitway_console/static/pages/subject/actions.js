import { button, choice, field, input } from "../../components/controls.js";
import { dialog } from "../../components/dialog.js";
import { deletionNotice } from "../../components/notices.js";
import { editSubject } from "../../components/subject-form.js";
import { subjectPicker } from "../../components/subject-picker.js";
import { toast } from "../../components/toast.js";
import { api, download, path } from "../../core/api.js";
import { count } from "../../core/format.js";
import { fieldProblem } from "../../core/problem.js";
import { go, links } from "../../core/router.js";
import { nameInFull, nameOf } from "../../core/words.js";

/** Returns the admin's buttons. Once `signal` is aborted, their answers no longer navigate. */
export function subjectActions(subject, reload, signal) {
  const edited = ({ id }) => {
    if (signal.aborted) return;
    if (id === subject.id) reload();
    else location.replace(links.subject(id));
  };
  const exportAll = () =>
    download(path`/subjects/${subject.id}/export`, `subject-${subject.uid}.json`, {
      ifUnchanged: subject,
    });
  return [
    button("Rename or edit", () => editSubject(subject, edited), { iconName: "edit" }),
    button("Merge", () => merge(subject, reload), { iconName: "merge" }),
    button("Export", exportAll, { iconName: "download" }),
    button("Erase", () => erase(subject, signal), { iconName: "erase" }),
  ];
}

function merge(subject, reload) {
  const picker = subjectPicker({ except: subject.id });
  const keepDate = choice(
    "checkbox",
    "keep_date",
    "yes",
    subject.expires_at
      ? `Keep the later erase date, that of ${nameOf(subject)}`
      : "Set no erase date",
  );
  const bringsEarlierDate = () =>
    Date.parse(picker.chosen?.expires_at) < (Date.parse(subject.expires_at) || Infinity);
  const takesTheirDate = (values) => bringsEarlierDate() && !values.has("keep_date");
  const warnings = (values) => {
    keepDate.hidden = !bringsEarlierDate();
    if (!picker.chosen) return null;
    const at = takesTheirDate(values) ? picker.chosen.expires_at : subject.expires_at;
    return [
      deletionNotice(`the separate entry ${nameInFull(picker.chosen)}`),
      at && deletionNotice(`${nameOf(subject)}, with the walks and sightings of both entries,`, at),
    ];
  };
  const submit = (values) => {
    const other = picker.required();
    const date = values.has("keep_date") &&
      bringsEarlierDate() && { expires_at: subject.expires_at };
    const body = { other: other.id, other_etag: other.etag, ...date };
    return api.post(path`/subjects/${subject.id}/merge`, body, { ifUnchanged: subject });
  };
  dialog(`Merge into ${nameOf(subject)}`, {
    about:
      "For one person who was enrolled twice. Choose their other entry. Its walks, sightings " +
      "and note of lawful basis join this one's, and the earlier erase date holds.",
    fields: [picker.fields, keepDate],
    warnings,
    action: "Merge",
    kind: "danger",
    submit,
    done: () => {
      toast("Merged.");
      reload();
    },
  });
}

function erase(subject, signal) {
  const submit = (values) => {
    if (values.get("id").trim() !== subject.id)
      throw fieldProblem("id", "That is not this subject's id.");
    return api.delete(path`/subjects/${subject.id}`, { ifUnchanged: subject });
  };
  dialog(`Erase ${nameOf(subject)}?`, {
    about: "Old backups and files on camera nodes are not reached.",
    fields: field(`Type their id to go on: ${subject.id}`, input("id", { required: true })),
    warnings: () =>
      deletionNotice(
        `${nameInFull(subject)}, their ${count(subject.walks, "walk")} and all their sightings`,
      ),
    action: "Erase for good",
    kind: "danger",
    submit,
    done: () => {
      toast("Erased.");
      if (!signal.aborted) go(links.subjects());
    },
  });
}
