import { button, field, input, select } from "../components/controls.js";
import { filterBar } from "../components/filter-bar.js";
import { load } from "../components/load.js";
import { badge, empty, pageHeader } from "../components/parts.js";
import { resultAvatar } from "../components/sighting-row.js";
import { pagedTable } from "../components/table.js";
import { api, download, allItems } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { onEvents } from "../core/events.js";
import { byName, fromLocalInput, shortDateTime, toLocalInput } from "../core/format.js";
import { go, links } from "../core/router.js";
import { may } from "../core/session.js";
import { debounce } from "../core/timing.js";
import { directionInWords, headline, lengthInWords, nameOf, stateOf } from "../core/words.js";

const VERDICTS = { "": "Any", match: "Named", unknown: "Unknown", unusable: "Unusable" };
const REVIEWS = { "": "Any", unreviewed: "Not yet", confirmed: "Confirmed", wrong: "Wrong" };

const COLUMNS = {
  Who: (seen) =>
    h("a.row-link", { href: links.sighting(seen.id) }, resultAvatar(seen), headline(seen)),
  State: (seen) => badge(stateOf(seen)),
  Camera: (seen) => seen.camera,
  When: (seen) => [shortDateTime(seen.started_at), seen.late && h("small.muted", " arrived late")],
  Walk: ({ quality, reason }) =>
    h("span.muted", quality ? `${directionInWords(quality)} · ${lengthInWords(quality)}` : reason),
};

export function sightingsPage({ query, signal }) {
  let filters = query;
  const wanted = () => ({
    ...filters,
    since: fromLocalInput(filters.since),
    until: fromLocalInput(filters.until),
  });
  const whenEmpty = () => (Object.keys(filters).length ? noneFit() : noneYet());
  const list = pagedTable("/sightings", { columns: COLUMNS, query: wanted, whenEmpty });

  // New sightings wait behind a button, so that rows never move under the pointer.
  const news = h(".slot", { role: "status" });
  const refresh = () => {
    fill(news);
    return list.reload();
  };
  const offerNews = (seen) => {
    if (news.firstChild || !fits(seen, filters)) return;
    fill(news, button("Show new sightings", refresh, { iconName: "refresh" }));
  };
  onEvents(["sighting"], offerNews, signal);
  onEvents(["erasure", "merge"], refresh, signal);

  const filter = (chosen) => {
    filters = chosen;
    refresh();
  };
  const exportCsv = () => download("/sightings.csv", "sightings.csv", wanted());
  return [
    pageHeader("Sightings", {
      about: "One for each walk past a camera, the latest first.",
      actions: [news, button("Export CSV", exportCsv, { iconName: "download" })],
    }),
    h(
      ".card.flush",
      load(async () => sightingFilters(filters, await allItems("/cameras"), filter)),
      list,
    ),
  ];
}

function fits(seen, { until, since: _, ...exact }) {
  return !until && Object.entries(exact).every(([name, value]) => seen[name] === value);
}

function sightingFilters(filters, cameras, onFilter) {
  const names = new Set([...cameras.map((camera) => camera.name), filters.camera].filter(Boolean));
  const cameraOptions = [["", "All"], ...[...names].sort(byName).map((name) => [name, name])];
  const time = (name) =>
    input(name, { type: "datetime-local", value: toLocalInput(filters[name]) });
  return filterBar(
    onFilter,
    field("Camera", select("camera", cameraOptions, filters.camera)),
    field("Subject's id", subjectInput(filters.subject)),
    field("Verdict", select("verdict", Object.entries(VERDICTS), filters.verdict)),
    field("Review", select("review", Object.entries(REVIEWS), filters.review)),
    field("From", time("since")),
    field("Until", time("until")),
  );
}

function subjectInput(value) {
  const suggestions = h("datalist", { id: "subject-ids" });
  const suggest = async () => {
    // Suggestions are a nicety: the list below reports an outage.
    const page = await api.get("/subjects", { q: typed.value, limit: 10 }).catch(() => null);
    fill(
      suggestions,
      page?.items.map((each) => h("option", { value: each.id }, nameOf(each))),
    );
  };
  const oninput = may("operator") && debounce(suggest);
  const typed = input("subject", {
    value,
    list: "subject-ids",
    placeholder: "Anybody",
    maxlength: 200,
    oninput,
  });
  return [typed, suggestions];
}

const noneYet = () =>
  empty("walk", "No sightings yet", "They appear as people walk past a camera.");

function noneFit() {
  const clear = button("Clear the filters", () => go(links.sightings()));
  return empty("search", "No sighting fits", "Nothing that is kept passes these filters.", clear);
}
