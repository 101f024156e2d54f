import { load } from "../../components/load.js";
import { staleNotice } from "../../components/notices.js";
import { avatar, badge, card, facts, notice, pageHeader } from "../../components/parts.js";
import { api, allItems, path } from "../../core/api.js";
import { fill, h } from "../../core/dom.js";
import { onEvents } from "../../core/events.js";
import { day, daysUntil, dateTime } from "../../core/format.js";
import { go, links } from "../../core/router.js";
import { may } from "../../core/session.js";
import { poll } from "../../core/timing.js";
import { kindsInWords, nameOf } from "../../core/words.js";
import { enrolmentState, EXPIRES_SOON_DAYS } from "../subjects.js";
import { subjectActions } from "./actions.js";
import { doubtNotice } from "./doubt.js";
import { enrolCard } from "./enrol.js";
import { timelineCard } from "./timeline.js";
import { walksCards } from "./walks.js";

const DOUBT_MS = 4000;

export function subjectPage({ id, signal }) {
  let shown, enrol;
  const staleness = h(".slot", { role: "status" });
  const address = path`/subjects/${id}`;
  const show = ([subject, walks]) => {
    const isSamePerson = subject.uid === shown?.uid;
    shown = subject;
    // This card is kept, so that its reports survive the reload after each upload.
    if (!isSamePerson) enrol = may("admin") && enrolCard(() => shown, page.reload);
    const [replays, measurements] = walksCards(subject, walks, page.reload);
    return h(
      ".stack",
      header(subject, page.reload, signal),
      fill(staleness),
      doubtNotice(subject, walks, page.reload),
      expiryWarning(subject),
      h(
        ".columns",
        h(".stack", replays, timelineCard(subject)),
        h(".stack", adviceCard(subject), enrol, recordCard(subject), measurements),
      ),
    );
  };
  const page = load(() => Promise.all([api.get(address), allItems(`${address}/walks`)]), show);
  // A new fit may raise or clear a doubt, and no event tells of it.
  const followDoubt = async () => {
    const { uid, doubt } = await api.get(address);
    if (uid === shown?.uid && JSON.stringify(doubt) !== JSON.stringify(shown.doubt))
      await page.reload();
  };
  const onStale = (stale) => fill(staleness, shown && staleNotice(stale));
  poll(followDoubt, { everyMs: DOUBT_MS, firstAfterMs: DOUBT_MS, signal, onStale });
  onEvents(["erasure"], (gone) => gone.subject_uid === shown?.uid && go(links.subjects()), signal);
  onEvents(
    ["merge"],
    (merge) => merge.other_uid === shown?.uid && go(links.subject(merge.subject)),
    signal,
  );
  return page;
}

function header(subject, reload, signal) {
  return pageHeader(nameOf(subject), {
    back: { href: links.subjects(), label: "Subjects" },
    lead: avatar(nameOf(subject)),
    beside: badge(enrolmentState(subject)),
    about: subject.name && subject.id,
    actions: may("admin") && subjectActions(subject, reload, signal),
  });
}

function expiryWarning({ expires_at: at }) {
  if (!at || daysUntil(at) >= EXPIRES_SOON_DAYS) return null;
  return notice(
    "warn",
    `This subject, with all their walks and sightings, will be erased on ${dateTime(at)}.`,
  );
}

function adviceCard({ advice }) {
  if (!advice.length) return null;
  return card(
    "What the enrolment lacks",
    {},
    h(
      "ul.advice",
      advice.map((tip) => h("li", tip)),
    ),
  );
}

function recordCard(subject) {
  const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value));
  const audit = links.audit({ subject_uid: subject.uid });
  return card(
    "Record",
    { actions: may("admin") && h("a", { href: audit }, "Audit log") },
    facts([
      [
        "Lawful basis",
        subject.consent
          ? h("span.lines", subject.consent)
          : badge({ label: "None noted", tone: "warn" }),
      ],
      ["Added", day(subject.created_at)],
      ["To be erased", subject.expires_at ? dateTime(subject.expires_at) : "No date set"],
      ["Recognised by", kindsInWords(subject.kinds) || "No camera yet"],
      ["Internal id", may("admin") && h("span.code", subject.uid)],
      ...Object.entries(subject.attributes).map(([name, value]) => [name, asText(value)]),
    ]),
  );
}
