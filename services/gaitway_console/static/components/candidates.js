import { h } from "../core/dom.js";
import { count, number, sentence } from "../core/format.js";
import { whoWalked } from "../core/who.js";
import { card, empty, twoLines } from "./parts.js";

const ABOUT =
  "Longer bars are more alike. They compare subjects with each other, so somebody comes first " +
  "even for a stranger.";

/** Shows the ranking with a bar for each cue. With `onChoose`, a candidate can be selected. */
export function candidatesCard(result, onChoose) {
  const row = (candidate, place) => {
    const onchange = () => onChoose(candidate);
    const radio = { type: "radio", name: "candidate", value: candidate.subject, onchange };
    return h(
      "li",
      h(
        "label.candidate",
        { "data-subject": candidate.subject },
        onChoose && h("input.visually-hidden", radio),
        h("span.rank", place + 1),
        twoLines(candidate.name || candidate.subject, `Distance ${number(candidate.distance, 2)}`),
        h("span.cues", Object.entries(candidate.cues).map(cueBar)),
      ),
    );
  };
  const leftOut = `${count(result.left_out, "subject")} left out, for having no walk of this kind.`;
  return card(
    "Nearest subjects",
    { about: result.candidates.length > 0 && ABOUT },
    result.candidates.length
      ? colourWalker(h("ol.candidates", result.candidates.map(row)), result)
      : empty("people", "No candidates", "Nobody was compared with this walk."),
    result.left_out > 0 && h("p.muted", leftOut),
  );
}

/** Colours only the named subject's bars, since a stranger's nearest subject has long bars too. */
export function colourWalker(element, result) {
  for (const row of element.querySelectorAll(".candidate")) {
    row.classList.toggle("walker", row.dataset.subject === whoWalked(result)?.id);
  }
  return element;
}

function cueBar([cue, distance]) {
  const likeness = Math.round(100 * (1 - distance));
  const meter = {
    role: "meter",
    "aria-label": `${sentence(cue)} likeness`,
    "aria-valuenow": likeness,
  };
  return [h("small", sentence(cue)), h("span.bar", { ...meter, "--share": likeness / 100 })];
}
