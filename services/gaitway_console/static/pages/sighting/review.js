import { button, linkButton } from "../../components/controls.js";
import { dialog } from "../../components/dialog.js";
import { adviceNotices, enrolmentReport } from "../../components/enrolment-report.js";
import { notice } from "../../components/parts.js";
import { chosenSubject, subjectPicker } from "../../components/subject-picker.js";
import { api, path } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { dateTime } from "../../core/format.js";
import { links } from "../../core/router.js";
import { may } from "../../core/session.js";
import { candidateName, isReviewed, stateOf, walkerOf } from "../../core/words.js";

/** Says how far the name can be trusted, and takes a person's decision. */
export function reviewBar(sighting, done) {
  const isUsable = sighting.verdict !== "unusable";
  const walker = walkerOf(sighting);
  const actions = may("operator") && [
    sighting.subject
      ? [
          confirmButton(sighting, done),
          button("Wrong", () => markWrong(sighting, done), { iconName: "close" }),
        ]
      : button("Confirm as…", () => confirmAs(sighting, done), { iconName: "check" }),
    may("admin") &&
      isUsable &&
      button("Enrol as…", () => enrolAs(sighting, done), { iconName: "add" }),
    walker && linkButton("Open subject", links.subject(walker), { kind: "plain" }),
  ];
  return notice(stateOf(sighting).tone, standing(sighting), actions);
}

function standing(sighting) {
  const { verdict, reason, subject, reviewed_subject: said } = sighting;
  const say = (first, rest) => [h("strong", first), ` ${rest}`];
  if (isReviewed(sighting)) {
    const given =
      subject && subject !== said ? ` Gaitway had said ${candidateName(sighting, subject)}.` : "";
    const who = said
      ? `A person confirmed that this is ${candidateName(sighting, said)}.`
      : "A person marked this wrong.";
    return say(who, `${dateTime(sighting.reviewed_at)}.${given}`);
  }
  if (verdict === "match") {
    return say(
      "This is a candidate until a person confirms it.",
      "Gaitway can be wrong: check before you act.",
    );
  }
  if (verdict === "unusable") return say("Nobody can be recognised from this walk.", reason);
  return say("Nobody was named.", reason ?? "No subject is near enough to this walk.");
}

const review = ({ id }, decision, subject) =>
  api.post(path`/sightings/${id}/review`, { decision, subject });

function confirmButton(sighting, done) {
  // It says whom the reviewer saw named, since the walk may have been matched again meanwhile.
  const confirm = () => review(sighting, "confirmed", sighting.subject).then(done);
  const kind = isReviewed(sighting) ? null : "primary";
  return button("Confirm", confirm, { iconName: "check", kind });
}

function markWrong(sighting, done) {
  const nobody = "A stranger, or I do not know";
  dialog("Who is it, then?", {
    about: `This records that it is not ${candidateName(sighting, sighting.subject)}.`,
    fields: subjectPicker({ likely: sighting.candidates, except: sighting.subject, nobody }),
    action: "Mark as wrong",
    submit: (values) => review(sighting, "wrong", chosenSubject(values)),
    done,
  });
}

function confirmAs(sighting, done) {
  const nobody = sighting.reviewed_subject && "Nobody: take the confirmation back";
  const decide = (subject) => review(sighting, subject ? "confirmed" : "wrong", subject);
  dialog("Who is this?", {
    about: "The sighting joins that subject's timeline. Its walk is not enrolled.",
    fields: subjectPicker({
      likely: sighting.candidates,
      chosen: sighting.reviewed_subject,
      nobody,
    }),
    action: "Confirm",
    submit: (values) => decide(chosenSubject(values)),
    done,
  });
}

function enrolAs(sighting, done) {
  const enrol = (subject) =>
    api.post(path`/subjects/${subject}/walks/from-sighting`, { sighting: sighting.id });
  dialog("Enrol this walk", {
    about: "Later walks will be compared with it, so be sure who this is.",
    fields: subjectPicker({
      likely: sighting.candidates,
      chosen: walkerOf(sighting),
      mayAdd: true,
    }),
    action: "Enrol",
    submit: (values) => enrol(chosenSubject(values)),
    done: (enrolment) => {
      done();
      const fields = [enrolmentReport(enrolment, done), adviceNotices(enrolment)];
      dialog(`Enrolled as ${enrolment.subject}`, { fields });
    },
  });
}
