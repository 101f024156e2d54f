import { field, input, select } from "../components/controls.js";
import { clearFiltersButton, filterBar } from "../components/filter-bar.js";
import { keepingUp, news } from "../components/news.js";
import { avatar, badge, empty, pageHeader } from "../components/parts.js";
import { setUpButton } from "../components/set-up.js";
import { pagedTable } from "../components/table.js";
import { cameraLabel } from "../core/cameras.js";
import { h } from "../core/dom.js";
import { onEvents } from "../core/events.js";
import { shortDateTime } from "../core/format.js";
import { links } from "../core/router.js";
import { asSubject, NAMED } from "../core/who.js";
import { CROSSINGS, nameOf } from "../core/words.js";

const ABOUT =
  "Where each subject was last recognised. A walk may be missed, so this is no roll call.";

const COLUMNS = {
  Who: (last) => {
    const name = nameOf(asSubject(last));
    const href = links.sighting(last.sighting, { subject: last.subject });
    return h("a.row-link", { href }, avatar(name, NAMED[last.basis].tone), name);
  },
  "Last seen at": (last) => cameraLabel(last.camera),
  When: (last) => shortDateTime(last.seen_at),
  State: (last) => badge(NAMED[last.basis]),
  "In or out": ({ last_crossing: crossing }) => {
    if (!crossing) return h("span.muted", "Crossed no line");
    const { direction, camera, seen_at } = crossing;
    return h(
      ".row",
      badge({ label: CROSSINGS[direction], tone: direction === "in" ? "accent" : "quiet" }),
      h("small.muted", `${cameraLabel(camera)} · ${shortDateTime(seen_at)}`),
    );
  },
};

export function presencePage({ query, signal }) {
  const fields = [
    field("Who", input("q", { value: query.q, placeholder: "A name or an id", maxlength: 200 })),
    field(
      "In or out",
      select("direction", [["", "Either"], ...Object.entries(CROSSINGS)], query.direction),
    ),
  ];
  const changes = news("Show the latest", () => list.reload());
  const bar = filterBar({ query, fields, onChange: changes.take });
  const whenEmpty = (wanted) =>
    Object.keys(wanted).length
      ? empty("search", "Nobody fits", "Nobody passes these filters.", clearFiltersButton())
      : empty(
          "place",
          "Nobody seen yet",
          "A subject appears once a camera has named them.",
          setUpButton(),
        );
  const list = pagedTable("/presence", { columns: COLUMNS, query: bar.read, whenEmpty });
  const reloadOrOffer = keepingUp(list, changes, signal);
  // A search by name is audited, so only the user repeats it.
  const keepUp = () => (bar.elements.q.value.trim() ? changes.offer() : reloadOrOffer());
  onEvents(["sighting", "update"], (seen) => seen.who && keepUp(), signal);
  onEvents(["review"], keepUp, signal);
  onEvents(["merge", "erasure"], changes.take, signal);
  return [pageHeader("Presence", { about: ABOUT, actions: changes }), h(".card.flush", bar, list)];
}
