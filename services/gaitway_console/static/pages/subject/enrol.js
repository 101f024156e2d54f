import { button, choice, field, input, linkButton } from "../../components/controls.js";
import { dialog } from "../../components/dialog.js";
import { dropZone } from "../../components/drop-zone.js";
import { enrolmentReport } from "../../components/enrolment-report.js";
import { deletionNotice, refusalNotice } from "../../components/notices.js";
import { card, notice } from "../../components/parts.js";
import { toastRefusal } from "../../components/toast.js";
import { api, path, upload } from "../../core/api.js";
import { fill, h } from "../../core/dom.js";
import { count } from "../../core/format.js";
import { links } from "../../core/router.js";

/** `shownSubject()` returns the subject as the page shows them at that time. */
export function enrolCard(shownSubject, onChange) {
  const reports = h(".stack.tight.slot", { role: "log" });
  const report = (...content) => reports.appendChild(h(".stack.tight", content));

  const refused = (file, error) => {
    const context = [h("strong", file.name), " was not enrolled. "];
    // Uploads go on when the page is left.
    return reports.isConnected ? refusalNotice(error, context) : toastRefusal(error, context);
  };
  // Each file has its own request, so that a bad one is named and the others are still enrolled.
  const enrolFiles = async (files, query) => {
    const subject = shownSubject();
    let isStale = false;
    const lines = files.map((file) => report(notice("quiet", `Enrolling ${file.name}…`)));
    for (const [place, file] of files.entries()) {
      const outcome = await upload(path`/subjects/${subject.id}/walks`, [file], {
        query,
        ifUnchanged: subject,
      }).then(
        (enrolment) => enrolmentReport(enrolment, onChange),
        (error) => {
          isStale ||= error.isFromStalePage;
          return refused(file, error);
        },
      );
      fill(lines[place], outcome);
    }
    if (reports.isConnected && !isStale) onChange();
  };
  const refreshed = (enrolment) => {
    report(enrolmentReport(enrolment, onChange));
    onChange();
  };
  return card(
    "Enrol walks",
    {},
    dropZone("Drop recordings here, or choose them", enrolFiles),
    reports,
    h(
      ".row.even",
      linkButton("Walk past a camera now", links.capture(shownSubject().id), {
        iconName: "camera",
        kind: "primary",
      }),
      button("Refresh from sightings", () => refresh(shownSubject(), refreshed), {
        iconName: "refresh",
      }),
    ),
  );
}

function refresh(subject, done) {
  const wanted = (values) => ({
    walks: Number(values.get("walks")),
    replace: values.has("replace"),
  });
  dialog("Refresh from confirmed sightings", {
    about: "For when somebody's gait has changed. It needs sightings whose frames are still kept.",
    fields: [
      field(
        "How many of the latest",
        input("walks", { type: "number", min: 1, max: 100, value: 3, required: true }),
      ),
      choice("checkbox", "replace", "yes", "Delete as many of the oldest enrolled walks"),
    ],
    warnings: (values) => {
      const { walks, replace } = wanted(values);
      const oldest = count(Math.min(walks, subject.walks), "enrolled walk");
      return replace && subject.walks > 0 && deletionNotice(`up to ${oldest}, the oldest first,`);
    },
    action: "Refresh the enrolment",
    submit: (values) =>
      api.post(path`/subjects/${subject.id}/refresh`, wanted(values), { ifUnchanged: subject }),
    done,
  });
}
