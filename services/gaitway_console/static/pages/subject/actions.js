import { button, field, input } from "../../components/controls.js";
import { dialog } from "../../components/dialog.js";
import { notice } from "../../components/parts.js";
import { editSubject } from "../../components/subject-form.js";
import { chosenSubject, subjectPicker } from "../../components/subject-picker.js";
import { toast } from "../../components/toast.js";
import { api, download, path } from "../../core/api.js";
import { count } from "../../core/format.js";
import { go, links } from "../../core/router.js";
import { nameOf } from "../../core/words.js";

/** Returns the admin's buttons. Once `signal` is aborted, their answers no longer navigate. */
export function subjectActions(subject, reload, signal) {
  const edited = ({ id }) => {
    if (signal.aborted) return;
    if (id === subject.id) reload();
    else location.replace(links.subject(id));
  };
  const exportAll = () =>
    download(path`/subjects/${subject.id}/export`, `subject-${subject.uid}.json`);
  return [
    button("Rename or edit", () => editSubject(subject, edited), { iconName: "edit" }),
    button("Merge", () => merge(subject, reload), { iconName: "merge" }),
    button("Export", exportAll, { iconName: "download" }),
    button("Erase", () => erase(subject, signal), { iconName: "erase" }),
  ];
}

function merge(subject, reload) {
  dialog(`Merge into ${nameOf(subject)}`, {
    about: "For one person who was enrolled twice. Choose their other entry.",
    fields: [
      subjectPicker({ except: subject.id }),
      notice(
        "warn",
        "That entry gives up its walks and sightings, and is gone. This cannot be undone.",
      ),
    ],
    action: "Merge",
    kind: "danger",
    submit: (values) =>
      api.post(path`/subjects/${subject.id}/merge`, { other: chosenSubject(values) }),
    done: () => {
      toast("Merged.");
      reload();
    },
  });
}

function erase(subject, signal) {
  const submit = (values) => {
    if (values.get("id").trim() !== subject.id) throw new Error("That is not this subject's id.");
    return api.delete(path`/subjects/${subject.id}`);
  };
  dialog(`Erase ${nameOf(subject)}?`, {
    about:
      `Their ${count(subject.walks, "walk")} and all their sightings go for good. ` +
      "Old backups and files on camera nodes are not reached.",
    fields: field(`Type their id to go on: ${subject.id}`, input("id", { required: true })),
    action: "Erase for good",
    kind: "danger",
    submit,
    done: () => {
      toast("Erased.");
      if (!signal.aborted) go("#/subjects");
    },
  });
}
