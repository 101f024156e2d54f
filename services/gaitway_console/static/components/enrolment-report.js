import { api, path } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { links } from "../core/router.js";
import { nameOf, walkInWords, walkName } from "../core/words.js";
import { button } from "./controls.js";
import { dialog } from "./dialog.js";
import { notice } from "./parts.js";

/** Reports on each walk of an enrolment, and offers to remove one that may be somebody else's. */
export function enrolmentReport(enrolment, onChange) {
  return [
    enrolment.walks.map((walk) => outcome(enrolment.subject, walk, onChange)),
    enrolment.skipped.map((reason) => notice("warn", `A pass was left out. ${reason}`)),
  ];
}

export function showEnrolment(subject, enrolment, onChange) {
  const fields = [enrolmentReport(enrolment, onChange), adviceNotices(enrolment)];
  return dialog(`Enrolled as ${nameOf(subject)}`, { fields });
}

/** Says what an enrolment, or a subject, still needs. */
export function adviceNotices({ advice, doubt }) {
  if (!advice.length && !doubt) return notice("good", "The enrolment is complete.");
  return [
    doubt && notice("warn", `${doubt.reason} The subject's page shows the groups.`),
    advice.map((tip) => notice("quiet", tip)),
  ];
}

function outcome(subject, walk, onChange) {
  const { looks_like: other, unlike_own_walks: isUnlike } = walk.doubts;
  const source = h("strong", walkName(walk));
  if (walk.replaced)
    return notice("good", [source, " was enrolled before, and has its new times or camera."]);
  if (!walk.created) return notice("quiet", [source, " was enrolled already."]);
  if (!other && !isUnlike) {
    return notice("good", [source, " is enrolled. ", walkInWords(walk.quality)]);
  }
  const takeBack = async () => {
    await api.delete(path`/subjects/${subject}/walks/${walk.id}`);
    fill(shown, notice("quiet", [source, " was removed again."]));
    onChange();
  };
  const doubts = [
    isUnlike && " It is unlike this subject's other walks.",
    other && [" It looks like ", h("a", { href: links.subject(other) }, other), "."],
  ];
  const text = [source, " is enrolled, but is it the right person?", doubts];
  const shown = h("", notice("warn", text, button("Remove it", takeBack)));
  return shown;
}
