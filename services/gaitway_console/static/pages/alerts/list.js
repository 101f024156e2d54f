import { field, linkButton, select } from "../../components/controls.js";
import { cameraFilter, filterBar, noneFit } from "../../components/filter-bar.js";
import { load } from "../../components/load.js";
import { keepingUp, news } from "../../components/news.js";
import { badge, empty, twoLines } from "../../components/parts.js";
import { lateBadge, resultAvatar } from "../../components/sighting-row.js";
import { pagedTable } from "../../components/table.js";
import { allItems } from "../../core/api.js";
import { fetchCameras } from "../../core/cameras.js";
import { h } from "../../core/dom.js";
import { onEvents } from "../../core/events.js";
import { shortDateTime } from "../../core/format.js";
import { links } from "../../core/router.js";
import { may } from "../../core/session.js";
import { headline, stateOf } from "../../core/who.js";
import { placeInWords } from "../../core/words.js";

const COLUMNS = {
  Alert: ({ rule, sighting }) =>
    h(
      "a.row-link",
      { href: links.sighting(sighting.id) },
      resultAvatar(sighting),
      twoLines(headline(sighting), rule.name),
    ),
  State: ({ sighting, corrected_at: at, withdrawn }) => {
    if (!at) return badge(stateOf(sighting));
    const state = withdrawn
      ? { label: "Withdrawn", tone: "quiet" }
      : { label: "Corrected", tone: "warn" };
    const why = withdrawn ? "It no longer fits the rule" : "It was somebody else at first";
    return h(".row", badge(state), h("small.muted", `${why} · ${shortDateTime(at)}`));
  },
  Camera: ({ sighting }) => placeInWords(sighting),
  When: (alert) => [shortDateTime(alert.sighting.started_at), " ", lateBadge(alert)],
};

export function alertsTab({ query, signal, actions }) {
  const show = ([cameras, rules]) => {
    const changes = news("Show new alerts", () => list.reload());
    const ruleOptions = rules?.map(({ id, name }) => [id, name]);
    const fields = [
      rules && field("Rule", select("rule", [["", "All"], ...ruleOptions], query.rule)),
      cameraFilter(cameras, query.camera),
    ];
    const bar = filterBar({ query, fields, onChange: changes.take });
    const whenEmpty = (wanted) => (Object.keys(wanted).length ? noneFit("alert") : noneYet(rules));
    const list = pagedTable("/alerts", { columns: COLUMNS, query: bar.read, whenEmpty });
    const keepUp = keepingUp(list, changes, signal);
    const isListed = ({ id }) => list.querySelector(`a[href="${links.sighting(id)}"]`);
    onEvents(["alert"], keepUp, signal);
    onEvents(["review", "update"], (seen) => isListed(seen) && keepUp(), signal);
    onEvents(["alert-update", "erasure", "merge"], changes.take, signal);
    actions.append(changes);
    return h(".card.flush", bar, list);
  };
  return load(() => Promise.all([fetchCameras(), may("admin") ? allItems("/rules") : null]), show);
}

function noneYet(rules) {
  if (rules?.length !== 0)
    return empty("bell", "No alerts", "One appears here the moment that a rule fires.");
  const make = linkButton("Make a rule", links.rules(), { kind: "primary" });
  return empty("bell", "No alerts", "There is no rule yet to say whom to tell you of.", make);
}
