import { button, linkButton, searchBox } from "../components/controls.js";
import { avatar, badge, empty, notice, pageHeader, twoLines } from "../components/parts.js";
import { setUpButton } from "../components/set-up.js";
import { addSubject } from "../components/subject-form.js";
import { pagedTable } from "../components/table.js";
import { api } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { onEvents } from "../core/events.js";
import { count, day, daysUntil, number } from "../core/format.js";
import { go, links, rememberQuery } from "../core/router.js";
import { may } from "../core/session.js";
import { debounce } from "../core/timing.js";
import { kindsInWords, nameOf } from "../core/words.js";

export const EXPIRES_SOON_DAYS = 30;

const COLUMNS = {
  Subject: (subject) =>
    h(
      "a.row-link",
      { href: links.subject(subject.id) },
      avatar(nameOf(subject)),
      twoLines(nameOf(subject), subject.name && subject.id),
    ),
  Enrolment: (subject) => badge(enrolmentState(subject)),
  Walks: ({ walks, kinds }) => [
    number(walks),
    walks > 0 && h("span.muted", ` · ${kindsInWords(kinds)}`),
  ],
  "Lawful basis": ({ consent }) =>
    consent ? h("span.clipped.muted", consent) : badge({ label: "None noted", tone: "warn" }),
  "To be erased": ({ expires_at: at }) => {
    if (!at) return h("span.muted", "No date set");
    return daysUntil(at) < EXPIRES_SOON_DAYS ? badge({ label: day(at), tone: "warn" }) : day(at);
  },
};

export function enrolmentState({ walks, advice, doubt }) {
  if (doubt) return { label: "In doubt", tone: "bad" };
  if (!walks) return { label: "No walks yet", tone: "warn" };
  return advice.length
    ? { label: "Could be better", tone: "info" }
    : { label: "Complete", tone: "good" };
}

export function subjectsPage({ query, signal }) {
  const search = searchBox("Search by name or id", debounce(find), query.q);
  const words = search.querySelector("input");
  const whenEmpty = () => {
    if (words.value) return empty("search", "Nobody by that name", "Names and ids are searched.");
    if (query.doubted)
      return empty("check", "Nobody is in doubt", "Each subject's walks are alike.");
    const advice =
      "Let people walk past your cameras, then name those who agree to it. Or add a subject, and enrol recordings.";
    return empty("people", "No subjects yet", advice, setUpButton());
  };
  const list = pagedTable("/subjects", {
    columns: COLUMNS,
    query: () => ({ ...query, q: words.value }),
    whenEmpty,
  });
  onEvents(["erasure", "merge"], list.reload, signal);

  function find() {
    if (signal.aborted) return;
    rememberQuery({ ...query, q: words.value });
    list.reload();
  }

  const add = () => addSubject((subject) => signal.aborted || go(links.subject(subject.id)));
  return [
    pageHeader("Subjects", {
      about: "The people whom Gaitway can recognise.",
      actions: [
        search,
        may("admin") && button("Add a subject", add, { iconName: "add", kind: "primary" }),
      ],
    }),
    h(".stack", doubtsNotice(query), h(".card.flush", list)),
  ];
}

function doubtsNotice({ doubted }) {
  if (doubted) {
    return notice(
      "quiet",
      "Only subjects in doubt are listed.",
      linkButton("Show all", links.subjects()),
    );
  }
  const shown = h(".slot");
  const show = ({ doubted_subjects: amount }) => {
    const text = `The walks of ${count(amount, "subject")} are unlike each other, and may be several people's.`;
    fill(
      shown,
      amount > 0 &&
        notice("warn", text, linkButton("Show them", links.subjects({ doubted: true }))),
    );
  };
  // The list below reports an outage, and has a badge on each of them.
  api.get("/model").then(show, () => {});
  return shown;
}
