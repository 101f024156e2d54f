import { comparison } from "../components/comparison.js";
import { field, input, select } from "../components/controls.js";
import { dropZone } from "../components/drop-zone.js";
import { loading } from "../components/load.js";
import { refusalNotice } from "../components/notices.js";
import { badge, empty, notice, pageHeader } from "../components/parts.js";
import { resultAvatar } from "../components/sighting-row.js";
import { api, path, upload } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { onEvents } from "../core/events.js";
import { headline, stateOf } from "../core/who.js";

const METHODS = [
  ["fused", "Fused: the default"],
  ["nambiar", "Nambiar: the skeleton paper"],
  ["aei-ami", "AEI-AMI: the silhouette paper"],
];

const ONLY_A_CANDIDATE = "This is a candidate, not a proof: check before you act.";

export function matchPage({ signal }) {
  const prompt = "Several files are taken as passes of one person, which makes the answer surer.";
  const outcome = h(".stack", { "aria-live": "polite" }, empty("file", "No file yet", prompt));
  let latest = 0;
  let named = [];
  const match = async (files, { claimed, ...options }) => {
    const attempt = ++latest;
    named = [];
    fill(outcome, loading("Matching"));
    const address = claimed ? path`/subjects/${claimed}/verify` : "/match";
    const [shown, candidates] = await upload(address, files, { query: options }).then(
      (result) => [answer(result, files, claimed), result.candidates],
      (error) => [refusalNotice(error), []],
    );
    if (attempt !== latest) return;
    fill(outcome, shown);
    named = candidates;
  };
  // The event names nobody, and matching again would be audited as if the user had asked.
  const clearIfAnyIsGone = async () => {
    const asked = named;
    try {
      await Promise.all(asked.map(({ subject }) => api.get(path`/subjects/${subject}`)));
    } catch {
      const text = "A subject in this result may have been erased or merged. Match the file again.";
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
  return h(
    ".stack",
    pageHeader("Match a file", { about: "Ask who a recording shows. Nothing of it is stored." }),
    h(
      ".card",
      dropZone("Drop a recording here, or choose one", match, { moreOptions, resubmits: true }),
    ),
    outcome,
  );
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
