import { showEnrolment } from "../../components/enrolment-report.js";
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
import { camerasCard } from "./cameras.js";
import { doubtNotice } from "./doubt.js";
import { enrolCard } from "./enrol.js";
import { timelineCard } from "./timeline.js";
import { walksCards } from "./walks.js";

const FIT_MS = 4000;
const SIGHTINGS = 200;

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
    const latest = sightingsOf(subject);
    const enrolled = (enrolment) => {
      page.reload();
      showEnrolment(subject, enrolment, page.reload);
    };
    const cameras = camerasCard(subject, latest, enrolled);
    return h(
      ".stack",
      header(subject, page.reload, signal),
      fill(staleness),
      doubtNotice(subject, walks, page.reload),
      expiryWarning(subject),
      h(
        ".columns",
        h(".stack", replays, timelineCard(subject, latest)),
        h(".stack", adviceCard(subject), cameras, enrol, recordCard(subject), measurements),
      ),
    );
  };
  const page = load(() => Promise.all([api.get(address), allItems(`${address}/walks`)]), show);
  // A new fit may change the doubt or the advice, and no event tells of it.
  const fromFit = ({ doubt, advice }) => JSON.stringify([doubt, advice]);
  const followFit = async () => {
    const now = await api.get(address);
    if (now.uid === shown?.uid && fromFit(now) !== fromFit(shown)) await page.reload();
  };
  const onStale = (stale) => fill(staleness, shown && staleNotice(stale));
  poll(followFit, { everyMs: FIT_MS, firstAfterMs: FIT_MS, signal, onStale });
  onEvents(["erasure"], (gone) => gone.subject_uid === shown?.uid && go(links.subjects()), signal);
  onEvents(
    ["merge"],
    (merge) => merge.other_uid === shown?.uid && go(links.subject(merge.subject)),
    signal,
  );
  return page;
}

/** Returns a function that fetches the subject's latest sightings once, since that is audited. */
function sightingsOf({ id }) {
  let asked;
  const forget = (error) => {
    asked = null;
    throw error;
  };
  return () =>
    (asked ??= api
      .get("/sightings", { subject: id, limit: SIGHTINGS })
      .then((page) => page.items, forget));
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
