import { button } from "../../components/controls.js";
import { dialog } from "../../components/dialog.js";
import { notice } from "../../components/parts.js";
import { api, path } from "../../core/api.js";
import { count } from "../../core/format.js";
import { may } from "../../core/session.js";
import { nameOf } from "../../core/words.js";

/** Warns that the subject's walks are unlike each other, and lets an admin vouch for them. */
export function doubtNotice(subject, walks, done) {
  if (!subject.doubt) return null;
  const vouch = button("These are all one person", () => settle(subject, walks, done));
  return notice("bad", subject.doubt.reason, may("admin") && vouch);
}

function settle(subject, walks, done) {
  const body = { walks: walks.map((walk) => walk.id) };
  dialog("Are these all one person?", {
    about:
      `Each of the ${count(walks.length, "walk")} will then count as ${nameOf(subject)}'s. ` +
      "If one is somebody else's, that person may be given this name.",
    action: "They are one person",
    submit: () => api.post(path`/subjects/${subject.id}/settle`, body, { ifUnchanged: subject }),
    done,
  });
}
