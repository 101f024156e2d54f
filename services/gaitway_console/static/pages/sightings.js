import { button, field, input, linkButton, select } from "../components/controls.js";
import { dateTimeField } from "../components/date-time-field.js";
import { cameraFilter, filterBar, noneFit } from "../components/filter-bar.js";
import { load } from "../components/load.js";
import { news } from "../components/news.js";
import { badge, empty, pageHeader } from "../components/parts.js";
import { lateBadge, resultAvatar } from "../components/sighting-row.js";
import { pagedTable } from "../components/table.js";
import { download } from "../core/api.js";
import { fetchCameras } from "../core/cameras.js";
import { h } from "../core/dom.js";
import { onEvents } from "../core/events.js";
import { shortDateTime, timeZone } from "../core/format.js";
import { fieldProblem } from "../core/problem.js";
import { links, rememberQuery } from "../core/router.js";
import { may } from "../core/session.js";
import { CAUSES, headline, stateOf, whoWalked } from "../core/who.js";
import { CROSSINGS, placeInWords, walkInWords } from "../core/words.js";

const VERDICTS = { "": "Any", match: "Named", unknown: "Unknown", unusable: "Unusable" };
const REVIEWS = {
  "": "Any",
  unreviewed: "Not yet",
  confirmed: "Confirmed",
  wrong: "Wrong, or a stranger",
};

/** The query holds the filters, and as `at` the start of the sighting at which to resume the list. */
export function sightingsPage({ query: { at, ...query }, signal }) {
  return load(fetchCameras, (cameras) => filteredList(query, at, cameras, signal));
}

function filteredList(query, at, cameras, signal) {
  let filters = query;
  const arrivals = news("Show new sightings", () => list.reload());
  const fields = filterFields(query, cameras);
  const bar = filterBar({ query, fields, check: checkPeriod, onChange: arrivals.take });
  const list = pagedTable("/sightings", {
    columns: columns(() => filters),
    query: () => (filters = bar.read()),
    whenEmpty: (wanted) => (Object.keys(wanted).length ? noneFit("sighting") : noneYet()),
    resumeAt: at && ((seen) => Date.parse(seen.started_at) <= Date.parse(at)),
  });
  onEvents(["sighting"], (seen) => fits(seen, filters) && arrivals.offer(), signal);
  onEvents(["erasure", "merge"], arrivals.take, signal);

  const exportCsv = () =>
    download("/sightings.csv", "sightings.csv", { query: { ...bar.read(), tz: timeZone() } });
  return [
    pageHeader("Sightings", {
      about: "One for each walk past a camera, the latest first.",
      actions: [
        arrivals,
        may("operator") &&
          linkButton("Search by file", links.whereElse(), { iconName: "search" }),
        button("Export CSV", exportCsv, { iconName: "download" }),
      ],
    }),
    h(".card.flush", bar, list),
  ];
}

const columns = (filters) => ({
  Who: (seen) => {
    // The browser's Back button then returns to this row too.
    const onclick = () => rememberQuery({ ...filters(), at: seen.started_at });
    const href = links.sighting(seen.id, filters());
    return h("a.row-link", { href, onclick }, resultAvatar(seen), headline(seen));
  },
  State: (seen) => badge(stateOf(seen)),
  Camera: placeInWords,
  When: (seen) => [shortDateTime(seen.started_at), " ", lateBadge(seen)],
  Walk: ({ quality, reason }) => h("span.muted", quality ? walkInWords(quality) : reason),
});

function filterFields(query, cameras) {
  const crossings = [["", "Either"], ...Object.entries(CROSSINGS)];
  const causes = Object.entries(CAUSES).map(([cause, { label }]) => [cause, label]);
  return [
    cameraFilter(cameras, query.camera),
    (query.direction || cameras.some((camera) => camera.has_line)) &&
      field("In or out", select("direction", crossings, query.direction)),
    field("Who", input("q", { value: query.q, placeholder: "A name or an id", maxlength: 200 })),
    field("Verdict", select("verdict", Object.entries(VERDICTS), query.verdict)),
    field("Why unknown", select("cause", [["", "Any"], ...causes], query.cause)),
    field("Review", select("review", Object.entries(REVIEWS), query.review)),
    dateTimeField("From", "since", query.since),
    dateTimeField("Until", "until", query.until, { endOfDay: true }),
  ];
}

function checkPeriod({ since, until }) {
  if (Date.parse(until) <= Date.parse(since)) throw fieldProblem("until", "It must be after From.");
}

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

/** Tells whether a new sighting is likely to pass the filters, without asking the server. */
function fits(seen, { until, since: _, q = "", subject, ...exact }) {
  const who = whoWalked(seen);
  const names = folded(who ? `${who.id} ${who.name ?? ""}` : "");
  return (
    !(Date.parse(seen.started_at) >= Date.parse(until)) &&
    (!subject || subject === who?.id) &&
    folded(q)
      .split(/\s+/)
      .every((word) => names.includes(word)) &&
    Object.entries(exact).every(([name, value]) => seen[name] === value)
  );
}

const noneYet = () =>
  empty("walk", "No sightings yet", "They appear as people walk past a camera.");
