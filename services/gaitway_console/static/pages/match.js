import { comparison } from "../components/comparison.js";
import { field, input, segments, select } from "../components/controls.js";
import { dropZone } from "../components/drop-zone.js";
import { loading } from "../components/load.js";
import { refusalNotice } from "../components/notices.js";
import { badge, card, empty, notice, pageHeader } from "../components/parts.js";
import { resultAvatar } from "../components/sighting-row.js";
import { SIMILAR_SHOWN, similarSightings } from "../components/similar.js";
import { api, path, upload } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { onEvents } from "../core/events.js";
import { rememberQuery } from "../core/router.js";
import { headline, stateOf } from "../core/who.js";

const METHODS = [
  ["fused", "Fused: the default"],
  ["nambiar", "Nambiar: the skeleton paper"],
  ["aei-ami", "AEI-AMI: the silhouette paper"],
];

const QUESTIONS = { "Who is this?": "", "Where else were they?": "where" };

const ONLY_A_CANDIDATE = "This is a candidate, not a proof: check before you act.";

export function matchPage({ query, signal }) {
  const prompt = "Several files are taken as passes of one person, which makes the answer surer.";
  const outcome = h(".stack", { "aria-live": "polite" }, empty("file", "No file yet", prompt));
  let latest = 0;
  let named = [];
  let isSearch = query.ask === "where";
  const match = async (files, options) => {
    const attempt = ++latest;
    named = [];
    fill(outcome, loading(isSearch ? "Searching" : "Matching"));
    const ask = isSearch ? askWhere : askWho;
    const [shown, addresses] = await ask(files, options).catch((error) => [
      refusalNotice(error),
      [],
    ]);
    if (attempt !== latest) return;
    fill(outcome, shown);
    named = addresses;
  };
  // The event names nobody, and matching again would be audited as if the user had asked.
  const clearIfAnyIsGone = async () => {
    const asked = named;
    try {
      await Promise.all(asked.map((address) => api.get(address)));
    } catch {
      const text = "Somebody in this result may have been erased or merged. Match the file again.";
      if (asked === named) fill(outcome, notice("warn", text));
    }
  };
  onEvents(["erasure", "merge"], clearIfAnyIsGone, signal);
  const moreOptions = [
    field("Method", select("method", METHODS)),
    field(
      "Only check against",
      input("claimed", { maxlength: 200 }),
      "A subject's id, to ask: is it them?",
    ),
  ];
  const zone = dropZone("Drop a recording here, or choose one", match, {
    moreOptions,
    resubmits: true,
  });
  const setQuestion = (question) => {
    isSearch = question === "where";
    for (const option of moreOptions) option.hidden = isSearch;
  };
  const choose = (question) => {
    setQuestion(question);
    rememberQuery({ ask: question });
    zone.resubmit();
  };
  setQuestion(query.ask);
  return h(
    ".stack",
    pageHeader("Match a file", {
      about: "Ask who a recording shows, or where else they were seen. Nothing of it is stored.",
    }),
    h(".card", segments("Question", QUESTIONS, choose, isSearch ? "where" : ""), zone),
    outcome,
  );
}

/** Like `askWhere`, it resolves to what to show, and the addresses of the records that this shows. */
async function askWho(files, { claimed, ...query }) {
  const result = await upload(claimed ? path`/subjects/${claimed}/verify` : "/match", files, {
    query,
  });
  const named = result.candidates.map(({ subject }) => path`/subjects/${subject}`);
  return [answer(result, files, claimed), named];
}

async function askWhere(files, { camera, fps, body }) {
  const query = { camera, fps, body, top: SIMILAR_SHOWN };
  const { items } = await upload("/sightings/search", files, { query });
  const about = files.map((file) => file.name).join(", ");
  return [
    card("Where else was this person?", { about }, similarSightings(items)),
    items.map(({ sighting }) => path`/sightings/${sighting.id}`),
  ];
}

function answer(result, files, claimed) {
  // A check against one subject says nothing of whether the others know this walk.
  const state = stateOf(claimed ? { ...result, cause: null } : result);
  const title =
    claimed && result.verdict === "unknown" ? `Not recognised as ${claimed}` : headline(result);
  return [
    h(
      ".title",
      resultAvatar(result),
      h(
        "",
        h(".row", h("h2.large", title), badge(state)),
        h("p.muted", files.map((file) => file.name).join(", ")),
      ),
    ),
    notice(state.tone, result.subject ? ONLY_A_CANDIDATE : result.reason),
    result.skipped
      .filter((reason) => reason !== result.reason)
      .map((reason) => notice("warn", [h("strong", "Ignored: "), reason])),
    result.candidates.length > 0 && comparison(result),
  ];
}
