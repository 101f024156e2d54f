import { filledIn, h } from "../core/dom.js";
import { field, input } from "./controls.js";
import { icon } from "./icon.js";

const FORMATS = "Skeleton files (CSV, text, JSON, NumPy), a zip of silhouettes, or a video";

/**
 * Calls `take(files, options)` for files that are dropped or chosen; with `retakes`, again when an
 * option changes.
 */
export function dropZone(title, take, { moreOptions, retakes } = {}) {
  let files = [];
  const hand = () => files.length && take(files, filledIn(zone));
  const onchange = ({ target }) => {
    if (target.type === "file") {
      files = [...target.files];
      // Or choosing the same file again would be no change.
      target.value = "";
    }
    if (target.type === "file" || retakes) hand();
  };
  const highlight = (isOver) => (event) => {
    event.preventDefault();
    event.currentTarget.classList.toggle("over", isOver);
  };
  const ondrop = (event) => {
    highlight(false)(event);
    files = [...event.dataTransfer.files];
    hand();
  };
  const zone = h(
    "form.stack",
    { onchange, onsubmit: (event) => event.preventDefault() },
    h(
      "label.drop-zone",
      { ondragover: highlight(true), ondragleave: highlight(false), ondrop },
      h("input.unseen", { type: "file", multiple: true }),
      h("span.halo", icon("upload")),
      h("strong", title),
      h("small", FORMATS),
    ),
    h("details", h("summary", "Options"), h(".pair", moreOptions, readingOptions())),
  );
  return zone;
}

const readingOptions = () => [
  field(
    "Frames a second",
    input("fps", { type: "number", min: 1, max: 1000, step: "any" }),
    "For a file that holds no times.",
  ),
  field("Body", input("body", { maxlength: 200 }), "Which one, if a file holds several people."),
];
