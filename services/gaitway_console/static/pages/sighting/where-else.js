import { button } from "../../components/controls.js";
import { load } from "../../components/load.js";
import { card, empty } from "../../components/parts.js";
import { SIMILAR_SHOWN, similarSightings } from "../../components/similar.js";
import { api, path } from "../../core/api.js";
import { fill, h } from "../../core/dom.js";
import { onEvents } from "../../core/events.js";
import { join } from "../visitors/join.js";

const ABOUT = "Searches the held sightings, of subjects and of strangers. The search is audited.";

/** Searches only when asked to. `shown()` returns the sighting as the page shows it at that time. */
export function whereElseCard(shown, signal) {
  const found = h(".slot", { "aria-live": "polite" });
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
  const search = () => fill(found, load(request));
  // A result may name whoever is gone, and searching again would be audited as the user's act.
  onEvents(["erasure", "merge"], () => fill(found), signal);
  const actions = button("Search", search, { iconName: "search" });
  return card("Where else was this person?", { about: ABOUT, actions }, found);
}
