import { button } from "../../components/controls.js";
import { dialog } from "../../components/dialog.js";
import { measurementsTable, meanMeasurements } from "../../components/measurements.js";
import { deletionNotice } from "../../components/notices.js";
import { card, empty, twoLines } from "../../components/parts.js";
import { Player } from "../../components/player.js";
import { api, path } from "../../core/api.js";
import { cameraLabel } from "../../core/cameras.js";
import { fill, h } from "../../core/dom.js";
import { count, dateTime, day } from "../../core/format.js";
import { may } from "../../core/session.js";
import { directionInWords, kindsInWords, walkInWords, walkName } from "../../core/words.js";

const addressOf = (subject, walk) => path`/subjects/${subject.id}/walks/${walk.id}`;

/** Returns two cards: the enrolled walks with a replay, and their mean measurements. */
export function walksCards(subject, walks, reload) {
  if (!walks.length) {
    const text = "Gaitway cannot recognise this person until a walk is enrolled.";
    return [card("Enrolled walks", {}, empty("walk", "No walks yet", text))];
  }
  const [player, measured] = [new Player(), h("")];
  const groups = groupsOf(subject.doubt, walks.toReversed());
  const playing = groups.map((group) => group.walks[0]);
  const measure = () => {
    const mean = (group, place) => {
      const [kind] = playing[place].quality.kinds;
      const alike = group.walks.filter((walk) => walk.quality.kinds[0] === kind);
      return [group.title ?? "Mean", meanMeasurements(alike)];
    };
    fill(measured, measurementsTable(Object.fromEntries(groups.slice(0, 2).map(mean))));
  };
  const section = ({ title, walks: own }, place) => {
    const screens = h(".screens");
    const play = (walk) => {
      const caption = twoLines(walkName(walk), directionInWords(walk.quality));
      fill(screens, player.screen(`${addressOf(subject, walk)}/frames`, caption, "enrolled"));
      playing[place] = walk;
      measure();
    };
    const row = (walk) => {
      const radio = { name: `walk-${place}`, checked: walk === own[0], onchange: () => play(walk) };
      return walkRow(subject, walk, walks.indexOf(walk) + 1, radio, reload);
    };
    play(own[0]);
    const heading = title && h("h3", `${title}: ${count(own.length, "walk")}`);
    return h(
      ".replay",
      { role: "group", "aria-label": title },
      heading,
      screens,
      h("ol.walk-list", own.map(row)),
    );
  };
  return [
    card(
      "Enrolled walks",
      { actions: h("small.muted", count(walks.length, "walk")) },
      h(".walks", groups.map(section)),
      player.controls(),
    ),
    card("Measurements", { about: "Over the walks of the kind that is playing." }, measured),
  ];
}

/** Splits the walks into a doubt's groups, to be replayed side by side. Otherwise they are one group. */
function groupsOf(doubt, walks) {
  if (!doubt) return [{ walks }];
  const groups = doubt.groups.map((ids, place) => ({
    title: `Group ${place + 1}`,
    walks: walks.filter((walk) => ids.includes(walk.id)),
  }));
  const others = walks.filter((walk) => !doubt.groups.flat().includes(walk.id));
  return [...groups, { title: "Others", walks: others }].filter((group) => group.walks.length);
}

function walkRow(subject, walk, number, radio, reload) {
  const { quality } = walk;
  // Several walks may come from files of one name, or from one camera.
  const title = `${number}. ${walkName(walk)}`;
  const about = walkInWords(quality);
  const camera = walk.camera && !walk.sighting && cameraLabel(walk.camera);
  const origin = [camera, kindsInWords(quality.kinds), day(walk.created_at)]
    .filter(Boolean)
    .join(" · ");
  const remove = () => removeWalk(subject, walk, [title, about], reload);
  const style = { iconName: "erase", kind: "plain", iconOnly: true };
  return h(
    "li",
    h(
      "label",
      h("input.visually-hidden", { type: "radio", ...radio }),
      h("span.two-lines", h("strong", title), h("small", about), h("small", origin)),
    ),
    may("admin") && button(`Delete walk ${title}`, remove, style),
  );
}

function removeWalk(subject, walk, description, done) {
  const enrolled = `Enrolled on ${dateTime(walk.created_at)}`;
  const sighting = walk.sighting ? " Its sighting gets back the review that it had before." : "";
  dialog("Delete this walk?", {
    about: `The subject and their other walks stay.${sighting}`,
    fields: h(".well", twoLines(...description), h("small.muted", enrolled)),
    warnings: () => deletionNotice(subject.walks > 1 ? "the walk" : "their only walk"),
    action: "Delete the walk",
    kind: "danger",
    submit: () => api.delete(addressOf(subject, walk), { ifUnchanged: subject }),
    done,
  });
}
