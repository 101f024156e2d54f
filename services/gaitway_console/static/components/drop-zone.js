import { cameraOptions, knownCameras } from "../core/cameras.js";
import { formValues, h } from "../core/dom.js";
import { field, input } from "./controls.js";
import { checkFields, clearFieldErrors, showFieldErrors } from "./field-errors.js";
import { icon } from "./icon.js";

const FORMATS = "Skeleton files (CSV, text, JSON, NumPy), a zip of silhouettes, or a video";

/**
 * Calls `onFiles(files, options)` when files are dropped or chosen. With `resubmits`, it does so
 * again when an option changes. The element's `resubmit()` does so too.
 */
export function dropZone(title, onFiles, { moreOptions, resubmits } = {}) {
  let files = [];
  const submit = () => {
    clearFieldErrors(zone);
    try {
      checkFields(zone);
    } catch (error) {
      return showFieldErrors(zone, error);
    }
    if (files.length) onFiles(files, formValues(zone));
  };
  const onchange = ({ target }) => {
    if (target.type === "file") {
      files = [...target.files];
      // Otherwise choosing the same file again would fire no event.
      target.value = "";
    }
    if (target.type === "file" || resubmits) submit();
  };
  const highlight = (isOver) => (event) => {
    event.preventDefault();
    event.currentTarget.classList.toggle("over", isOver);
  };
  const ondrop = (event) => {
    highlight(false)(event);
    files = [...event.dataTransfer.files];
    submit();
  };
  const zone = h(
    "form.stack",
    { novalidate: true, onchange, onsubmit: (event) => event.preventDefault() },
    cameraField(),
    h(
      "label.drop-zone",
      { ondragover: highlight(true), ondragleave: highlight(false), ondrop },
      h("input.visually-hidden", { type: "file", multiple: true }),
      h("span.icon-disc", icon("upload")),
      h("strong", title),
      h("small", FORMATS),
    ),
    h("details", h("summary", "Options"), h(".pair", moreOptions, readingOptions())),
  );
  return Object.assign(zone, { resubmit: submit });
}

/** A recording may come from a camera that the site does not watch, so any name can be typed. */
function cameraField() {
  const offered = cameraOptions(knownCameras()).map(([value, label]) =>
    h("option", { value }, label !== value && label),
  );
  return field(
    "Recorded by the camera",
    [
      input("camera", { list: "known-cameras", maxlength: 200, placeholder: "Not stated" }),
      h("datalist", { id: "known-cameras" }, offered),
    ],
    "Naming it helps Gaitway to compare walks across cameras.",
  );
}

const readingOptions = () => [
  field(
    "Frames a second",
    input("fps", { type: "number", min: 1, max: 1000, step: "any" }),
    "For a file that holds no times.",
  ),
  field("Body", input("body", { maxlength: 200 }), "Which one, if a file holds several people."),
];
