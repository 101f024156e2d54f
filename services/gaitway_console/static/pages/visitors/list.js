import { button, field, linkButton, select } from "../../components/controls.js";
import { cameraFilter, filterBar } from "../../components/filter-bar.js";
import { load } from "../../components/load.js";
import { news } from "../../components/news.js";
import { card, empty, pageHeader, twoLines } from "../../components/parts.js";
import { replayGrid } from "../../components/replay-grid.js";
import { api, path } from "../../core/api.js";
import { cameraLabel, fetchCameras } from "../../core/cameras.js";
import { fill, h } from "../../core/dom.js";
import { onEvents } from "../../core/events.js";
import { links } from "../../core/router.js";
import { may } from "../../core/session.js";
import { throttle } from "../../core/timing.js";
import { visitorName } from "../../core/words.js";
import { nameVisitor } from "./name.js";
import { lastSeenInWords, visitorScreen, visitsInWords, way } from "./parts.js";
import { linkingCard, nothingToLink } from "./switch.js";

const ABOUT = "People who are not enrolled, and whose sightings have been linked to each other.";
const ORDERS = { "": "Most often seen", latest: "Latest seen" };
const LEAST_SIGHTINGS = { "": "Twice or more", 1: "Once or more", 5: "5 times or more" };
const STEPS_SHOWN = 3;

const SETTING_UP = [
  ["Turn linking on", "Gaitway then notices when the same stranger passes again."],
  ["Let people walk", "Nobody needs to pose. Those who come often rise to the top of this page."],
  ["Name those who agree", "Their best walks from each camera are enrolled, with their consent."],
];

export function visitorsPage({ query, signal }) {
  const page = load(
    () => Promise.all([api.get("/settings"), fetchCameras()]),
    ([policy, cameras]) =>
      policy.link_visitors ? list(policy, cameras, query, signal) : settingUp(policy, page.reload),
  );
  return page;
}

function settingUp(policy, reload) {
  const steps = SETTING_UP.map(([step, about], place) =>
    h(
      "li",
      h("span.avatar", { "data-tone": "accent" }, place + 1),
      h("", h("strong", step), h("p.muted", about)),
    ),
  );
  return [
    pageHeader("Visitors", { about: ABOUT }),
    h(
      ".columns.reversed",
      card("Set up a site with no files", {}, h("ol.steps", steps)),
      linkingCard(policy, reload),
    ),
  ];
}

function list(policy, cameras, query, signal) {
  const changes = news("Show the latest", () => grid.reload());
  const fields = [
    field("Order", select("order", Object.entries(ORDERS), query.order ?? "")),
    field(
      "Seen",
      select("min_sightings", Object.entries(LEAST_SIGHTINGS), query.min_sightings ?? ""),
    ),
    cameraFilter(cameras, query.camera),
  ];
  const bar = filterBar({ query, fields, onChange: changes.take });
  const grid = replayGrid("/visitors", {
    query: () => ({ min_sightings: 2, ...bar.read() }),
    entry: (visitor, player) => entry(visitor, player, changes.take),
    whenEmpty: nobody,
  });
  const changedIds = new Set();
  // The order and the replays wait for the user, but a card's count and way keep up.
  const refreshCard = (id) => {
    const shown = grid.querySelector(`[data-visitor="${CSS.escape(id)}"]`);
    if (shown) api.get(path`/visitors/${id}`).then((now) => fill(shown, visits(now)), changes.offer);
  };
  const onChange = () => {
    changedIds.forEach(refreshCard);
    changedIds.clear();
    if (grid.querySelector("li")) changes.offer();
    else changes.take();
  };
  const soon = throttle(onChange, signal);
  const onSighting = ({ visitor: id }) => {
    if (!id) return;
    changedIds.add(id);
    soon();
  };
  onEvents(["sighting", "update"], onSighting, signal);
  onEvents(["erasure"], changes.take, signal);
  const linking = linkButton("Linking is on", links.retention(), {
    iconName: "settings",
    kind: "plain",
  });
  return h(
    ".stack",
    pageHeader("Visitors", { about: ABOUT, actions: [changes, linking] }),
    nothingToLink(policy),
    h(".card", bar, grid),
  );
}

function entry(visitor, player, reload) {
  const name = visitorName(visitor.id);
  const href = links.visitor(visitor.id);
  const nameThem = () => nameVisitor(visitor.id, { onChange: reload });
  return [
    visitorScreen(player, visitor, twoLines(h("a", { href }, name), lastSeenInWords(visitor))),
    h(".stack.tight", { "data-visitor": visitor.id }, visits(visitor)),
    h(
      ".row.even.last",
      may("admin") && button("Name", nameThem, { iconName: "add", fullLabel: `Name ${name}` }),
      linkButton("All walks", href),
    ),
  ];
}

function visits(visitor) {
  const passed = visitor.way.map(({ camera }) => camera);
  const moves = passed.filter((camera, place) => camera !== passed[place - 1]);
  const steps = moves.slice(-STEPS_SHOWN).map(cameraLabel);
  return [
    h("strong", visitsInWords(visitor)),
    way(moves.length > STEPS_SHOWN ? ["…", ...steps] : steps),
  ];
}

function nobody({ min_sightings: least, camera }) {
  const all = linkButton("Show all visitors", links.visitors({ min_sightings: 1 }));
  const text = "Visitors appear here within seconds, as strangers walk past your cameras.";
  if (Number(least) === 1 && !camera) return empty("route", "No visitors yet", text);
  return empty(
    "route",
    camera || least > 2 ? "No visitor fits" : "Nobody has come twice yet",
    text,
    all,
  );
}
