import { button } from "../../components/controls.js";
import { load } from "../../components/load.js";
import { card, empty } from "../../components/parts.js";
import { SIMILAR_SHOWN, similarSightings } from "../../components/similar.js";
import { api, path } from "../../core/api.js";
import { fill, h } from "../../core/dom.js";
import { onEvents } from "../../core/events.js";
import { join } from "../visitors/join.js";

const ABOUT =
  "The held sightings that are most alike, with the chance that each is the same person.";

/**
 * Returns a place for the answer, whose `search()` asks, since each search is audited. `shown()`
 * returns the sighting as the page shows it at that time.
 */
export function whereElse(shown, signal) {
  const found = h(".slot.answer", { tabindex: -1 });
  const joinButton = ({ visitor: other }) => {
    const { visitor } = shown();
    if (!visitor || !other || other === visitor) return null;
    const ask = async () => join(await api.get(path`/visitors/${visitor}`), search, other);
    return button("Join the two visitors", ask, { iconName: "merge" });
  };
  const request = async () => {
    try {
      const { items } = await api.get(path`/sightings/${shown().id}/similar`, {
        top: SIMILAR_SHOWN,
      });
      return similarSightings(items, joinButton);
    } catch (error) {
      if (![404, 422].includes(error.status)) throw error;
      return empty("walk", "This walk cannot be searched for", error.message);
    }
  };
  const search = () => {
    fill(found, card("Where else was this person?", { about: ABOUT }, load(request)));
    found.focus({ preventScroll: true });
    found.scrollIntoView();
  };
  // A result may name whoever is gone, and searching again would be audited as the user's act.
  onEvents(["erasure", "merge"], () => fill(found), signal);
  return Object.assign(found, { search });
}
