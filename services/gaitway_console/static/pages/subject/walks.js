import { button } from "../../components/controls.js";
import { dialog } from "../../components/dialog.js";
import { measurementsTable, meanMeasurements } from "../../components/measurements.js";
import { card, empty, twoLines } from "../../components/parts.js";
import { Player } from "../../components/player.js";
import { api, path } from "../../core/api.js";
import { fill, h } from "../../core/dom.js";
import { count, day } from "../../core/format.js";
import { may } from "../../core/session.js";
import { directionInWords, kindsInWords, lengthInWords } from "../../core/words.js";

/** Returns two cards: the enrolled walks with a replay, and their mean measurements. */
export function walksCards(subject, walks, reload) {
  if (!walks.length) {
    const text = "Gaitway cannot recognise this person until a walk is enrolled.";
    return [card("Enrolled walks", {}, empty("walk", "No walks yet", text))];
  }
  const addressOf = (walk) => path`/subjects/${subject.id}/walks/${walk.id}`;
  const [player, screens, measured] = [new Player(), h(".screens"), h("")];
  const show = (walk) => {
    const caption = twoLines(walk.source || "Enrolled walk", directionInWords(walk.quality));
    fill(screens, player.screen(`${addressOf(walk)}/frames`, caption, "enrolled"));
    const alike = walks.filter((each) => each.quality.kinds[0] === walk.quality.kinds[0]);
    fill(measured, measurementsTable({ Mean: meanMeasurements(alike) }));
  };
  const row = (walk, place) => {
    const radio = { type: "radio", name: "walk", checked: place === 0, onchange: () => show(walk) };
    const { quality } = walk;
    const about = [lengthInWords(quality), kindsInWords(quality.kinds), day(walk.created_at)];
    const remove = () => removeWalk(addressOf(walk), reload);
    return h(
      "li",
      h(
        "label",
        h("input.visually-hidden", radio),
        twoLines(directionInWords(quality), about.join(" · ")),
      ),
      may("admin") &&
        button(`Delete walk ${place + 1}`, remove, {
          iconName: "erase",
          kind: "plain",
          iconOnly: true,
        }),
    );
  };
  const latestFirst = walks.toReversed();
  show(latestFirst[0]);
  return [
    card(
      "Enrolled walks",
      { actions: h("small.muted", count(walks.length, "walk")) },
      h(
        ".walks",
        h(".replay", screens, player.controls()),
        h("ol.walk-list", latestFirst.map(row)),
      ),
    ),
    card("Measurements", { about: "Over the walks of the kind that is playing." }, measured),
  ];
}

function removeWalk(address, done) {
  dialog("Delete this walk?", {
    about: "It goes for good. The subject and their other walks stay.",
    action: "Delete the walk",
    kind: "danger",
    submit: () => api.delete(address),
    done,
  });
}
