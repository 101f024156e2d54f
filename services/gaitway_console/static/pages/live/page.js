import { button } from "../../components/controls.js";
import { load } from "../../components/load.js";
import { staleSince } from "../../components/notices.js";
import { card, figures, notice, pageHeader } from "../../components/parts.js";
import { setUpButton } from "../../components/set-up.js";
import { api } from "../../core/api.js";
import { fill, h } from "../../core/dom.js";
import { count, number } from "../../core/format.js";
import { links, rememberQuery } from "../../core/router.js";
import { poll } from "../../core/timing.js";
import { cameraWall } from "./cameras.js";
import { feed } from "./feed.js";

const FIGURES_MS = 4000;
const NOBODY_ENROLLED = "Nobody is enrolled yet, so no walk can be named.";

export function livePage({ query, signal }) {
  const switchWall = () => {
    const isWall = page.classList.toggle("wall");
    rememberQuery({ wall: isWall ? "yes" : "" });
  };
  const toReview = links.sightings({ verdict: "match", review: "unreviewed" });
  const [whyNoNames, onModel] = readiness();
  const page = h(
    ".live",
    pageHeader("Live", {
      about: "A name is a candidate until a person confirms it.",
      actions: [
        trafficFigures(onModel, signal),
        button("Wall screen", switchWall, { iconName: "wall", iconOnly: true }),
      ],
    }),
    whyNoNames,
    h(
      ".live-columns",
      load(() => cameraWall(signal)),
      card("Latest sightings", { actions: h("a", { href: toReview }, "Review") }, feed(signal)),
    ),
  );
  page.classList.toggle("wall", "wall" in query);
  return page;
}

/** Returns a place that says why no walk can be named, and a function that keeps it true. */
function readiness() {
  const measuring = h("span");
  const [upgrade, setUp] = [
    notice("warn", measuring),
    notice("info", NOBODY_ENROLLED, setUpButton()),
  ];
  const place = h(".slot.readiness");
  const follow = ({ subjects, outdated_walks: left }) => {
    fill(
      measuring,
      `After the upgrade, ${count(left, "enrolled walk")} must still be measured again. Live walks wait until then.`,
    );
    const wanted = left ? upgrade : subjects ? null : setUp;
    if (wanted !== place.firstChild) fill(place, wanted);
  };
  return [place, follow];
}

function trafficFigures(onModel, signal) {
  const [shown, staleness] = [h(""), h("small.slot", { "data-tone": "warn" })];
  const refresh = async () => {
    const { traffic, subjects, outdated_walks } = await api.get("/model");
    onModel({ subjects, outdated_walks });
    fill(
      shown,
      figures([
        ["Named in 24 h", number(traffic.match + traffic.named)],
        ["Unknown", number(traffic.unknown)],
        ["Unusable", number(traffic.unusable)],
        ["Subjects", number(subjects)],
      ]),
    );
  };
  const onStale = (stale) => fill(staleness, stale && staleSince(stale));
  poll(refresh, { everyMs: FIGURES_MS, signal, onStale });
  return h(".traffic", shown, staleness);
}
