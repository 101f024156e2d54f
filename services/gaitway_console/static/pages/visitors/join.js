import { choice } from "../../components/controls.js";
import { dialog } from "../../components/dialog.js";
import { load } from "../../components/load.js";
import { empty, twoLines } from "../../components/parts.js";
import { Player } from "../../components/player.js";
import { samenessBadge } from "../../components/similar.js";
import { toast } from "../../components/toast.js";
import { api, nullIfNotFound, path } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { placeAndTime, visitorName } from "../../core/words.js";
import { lastSeenInWords, latestWalk, visitorScreen, visitsInWords } from "./parts.js";

const SEARCHED = 50;

/** Replays the visitor beside another, and joins the two. Without `otherId`, the user picks one. */
export function join(visitor, done, otherId) {
  const player = new Player();
  const screen = (each) =>
    visitorScreen(player, each, twoLines(visitorName(each.id), visitsInWords(each)));
  let other;
  const beside = load(
    async () => otherId && api.get(path`/visitors/${otherId}`),
    (shown) => {
      other = shown;
      return shown
        ? screen(shown)
        : h(".screen", empty("person", "Choose one", "They are replayed here."));
    },
  );
  const choose = (id) => {
    [otherId, other] = [id, null];
    beside.reload();
  };
  const submit = () => {
    if (!other) throw new Error("Choose a visitor, and look at their walk.");
    const body = { other: other.id, other_etag: other.etag };
    return api.post(path`/visitors/${visitor.id}/join`, body, { ifUnchanged: visitor });
  };
  dialog("Are these one person?", {
    about: `All their sightings become those of ${visitorName(visitor.id)}. Only a split parts them again.`,
    fields: [
      h(".replay", h(".screens.low", screen(visitor), beside), player.controls()),
      !otherId && picker(visitor, choose),
    ],
    action: "Join them",
    submit,
    done: () => {
      toast("Joined.");
      done();
    },
  });
}

/** Offers the visitors with the likest walks, and then those who were seen last. */
function picker(visitor, choose) {
  const seen = latestWalk(visitor);
  const request = () =>
    Promise.all([
      seen && api.get(path`/sightings/${seen.id}/similar`, { top: SEARCHED }).catch(nullIfNotFound),
      api.get("/visitors", { order: "latest", limit: SEARCHED }),
    ]);
  const show = ([similar, latest]) => {
    const alike = ({ sighting, same }) => ({
      id: sighting.visitor,
      about: placeAndTime(sighting),
      mark: samenessBadge({ same }),
    });
    const recent = (each) => ({ id: each.id, about: lastSeenInWords(each) });
    const byId = Map.groupBy(
      [...(similar?.items ?? []).map(alike), ...latest.items.map(recent)],
      (each) => each.id,
    );
    const others = [...byId.values()]
      .map(([first]) => first)
      .filter(({ id }) => id && id !== visitor.id);
    const option = ({ id, about, mark }) =>
      choice("radio", "other", id, [twoLines(visitorName(id), about), mark]);
    return others.length ? others.map(option) : h("p.muted", "There is no other visitor.");
  };
  const group = {
    role: "radiogroup",
    "aria-label": "Visitor",
    oninput: ({ target }) => choose(target.value),
  };
  return h(".picker", group, load(request, show));
}
