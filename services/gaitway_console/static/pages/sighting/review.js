import { button, linkButton } from "../../components/controls.js";
import { dialog } from "../../components/dialog.js";
import { enrolAs } from "../../components/enrol-sighting.js";
import { deletionNotice } from "../../components/notices.js";
import { notice } from "../../components/parts.js";
import { subjectPicker } from "../../components/subject-picker.js";
import { api, path } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { dateTime, HOUR_MS } from "../../core/format.js";
import { links } from "../../core/router.js";
import { may } from "../../core/session.js";
import { asSubject, isReviewed, matchedSubject, stateOf, whoWalked } from "../../core/who.js";
import { nameOf } from "../../core/words.js";

/**
 * Says how far the name can be trusted, and takes a person's decision. Confirm names `chosen`,
 * who is the candidate that the user picked, or else who walked. `done` follows each change, and
 * gets the reviewed sighting if the server sent it.
 */
export function reviewBar(sighting, chosen, done, signal) {
  const who = whoWalked(sighting);
  const isOpen = !isReviewed(sighting);
  const confirm = () => review(sighting, reviewAs(chosen), done).then(done);
  const confirmStyle = {
    iconName: "check",
    kind: isOpen || chosen?.id !== who?.id ? "primary" : null,
  };
  const identify = () => askWho(sighting, done, signal);
  const actions = may("operator") && [
    chosen && button(`Confirm ${nameOf(chosen)}`, confirm, confirmStyle),
    who
      ? button("Wrong", identify, { iconName: "close" })
      : button("Confirm as…", identify, { iconName: "people" }),
    !who &&
      isOpen &&
      button("A stranger", () => review(sighting, reviewAs(null), done).then(done), {
        iconName: "person",
      }),
    may("admin") &&
      sighting.verdict !== "unusable" &&
      button("Enrol as…", () => enrolAs(sighting, done), { iconName: "add" }),
    !isOpen && button("Undo the review", () => undo(sighting, done, signal), { kind: "plain" }),
    who && linkButton("Open subject", links.subject(who.id), { kind: "plain" }),
  ];
  const [first, rest] = explanation(sighting);
  const shown = notice(stateOf(sighting).tone, [h("strong", first), ` ${rest}`], actions);
  shown.classList.add("review-bar");
  return shown;
}

/** Returns a headline and a further sentence or two on how the sighting stands. */
function explanation(sighting) {
  const { verdict, reason, reviewed_at, enrolled_walk } = sighting;
  if (isReviewed(sighting)) {
    const [who, matched] = [whoWalked(sighting), matchedSubject(sighting)];
    const details = [
      `${dateTime(reviewed_at)}.`,
      matched && matched.id !== who?.id && `Gaitway had said ${nameOf(matched)}.`,
      enrolled_walk && "The walk is enrolled.",
    ];
    return [
      who
        ? `A person confirmed that this is ${nameOf(who)}.`
        : "A person said that this is nobody enrolled.",
      details.filter(Boolean).join(" "),
    ];
  }
  if (whoWalked(sighting)) {
    return [
      "This is a candidate until a person confirms it.",
      "Gaitway can be wrong: check before you act.",
    ];
  }
  if (verdict === "unusable") return ["Nobody can be recognised from this walk.", reason];
  return ["Nobody was named.", reason ?? "No subject is near enough to this walk."];
}

/** Returns the review that names this subject, or for null says that it is a stranger. */
const reviewAs = (subject) =>
  subject
    ? { decision: "confirmed", subject: subject.id, subject_etag: subject.etag }
    : { decision: "wrong" };

/**
 * Records a review and returns the sighting. If the server says that this would delete something
 * soon, it returns null and leaves the review to a dialog, which calls `done`.
 */
async function review(sighting, decision, done) {
  const post = (may_delete) =>
    api.post(
      path`/sightings/${sighting.id}/review`,
      { ...decision, may_delete },
      { ifUnchanged: sighting },
    );
  try {
    return await post(false);
  } catch (error) {
    if (error.code !== "would-delete") throw error;
    dialog("Review and delete?", {
      warnings: () => notice("warn", error.message),
      action: "Review and delete",
      kind: "danger",
      submit: () => post(true),
      done,
    });
    return null;
  }
}

/** Returns a warning if a subject's sighting would be deleted sooner once it is a passer-by's. */
async function passerByWarning(sighting) {
  const { passers_by_hours: hours, sightings_days: days } = await api.get("/settings");
  const at = Date.parse(sighting.created_at) + hours * HOUR_MS;
  const isSooner = whoWalked(sighting) && hours < 24 * days && at > Date.now();
  return isSooner ? deletionNotice("the sighting, as a passer-by's,", at) : null;
}

async function askWho(sighting, done, signal) {
  const who = whoWalked(sighting);
  const warning = await passerByWarning(sighting);
  if (signal.aborted) return;
  // "Wrong" rejects Gaitway's own name. A name that a person gave stays chosen until it is changed.
  const rejected = who?.id === sighting.subject ? who : null;
  const picker = subjectPicker({
    likely: sighting.candidates.map(asSubject),
    chosen: rejected ? null : (who ?? undefined),
    except: rejected?.id,
    nobody: "A stranger, or I do not know",
  });
  dialog(rejected ? "Who is it, then?" : "Who is this?", {
    about: rejected
      ? `This records that it is not ${nameOf(rejected)}.`
      : "The sighting joins that subject's timeline. Its walk is not enrolled.",
    fields: picker.fields,
    warnings: () => picker.chosen === null && warning,
    action: "Save the review",
    submit: () => review(sighting, reviewAs(picker.required()), done),
    done,
  });
}

async function undo(sighting, done, signal) {
  const submit = () => review(sighting, { decision: "unreviewed" }, done);
  const warning = !sighting.subject && (await passerByWarning(sighting));
  if (!warning) return submit().then(done);
  if (signal.aborted) return;
  dialog("Undo the review?", {
    about: "Gaitway itself named nobody, so the sighting is unknown again.",
    warnings: () => warning,
    action: "Undo the review",
    submit,
    done,
  });
}
