import { field, input, select } from "../../components/controls.js";
import { dialog } from "../../components/dialog.js";
import { camerasPicker, subjectsPicker } from "../../components/list-picker.js";
import { notice, withCode } from "../../components/parts.js";
import { api, path } from "../../core/api.js";
import { fill, h } from "../../core/dom.js";
import { count, duration, shortDateTime, timeZone } from "../../core/format.js";
import { fieldProblem } from "../../core/problem.js";
import { debounce } from "../../core/timing.js";
import { headline } from "../../core/who.js";
import { placeAndTime } from "../../core/words.js";

const ON = { stranger: "A stranger", subject: "A subject" };
const DIRECTIONS = { "": "Either way, or neither", in: "Coming in", out: "Going out" };
const COOLDOWNS_S = [0, 60, 300, 900, 3600, 8 * 3600, 24 * 3600];
const BLANK = {
  on: "stranger",
  subjects: null,
  cameras: null,
  direction: null,
  hours: null,
  cooldown_s: 300,
};
const EXAMPLES_SHOWN = 3;

/** Edits a rule, or for null makes one, and shows meanwhile how often the draft would have fired. */
export function editRule(saved, done) {
  const rule = saved ?? BLANK;
  const [subjects, cameras] = [subjectsPicker(rule.subjects), camerasPicker(rule.cameras)];
  const conditions = (values) => ({
    on: values.get("on"),
    subjects: values.get("on") === "subject" ? subjects.chosen : null,
    cameras: cameras.chosen,
    direction: values.get("direction") || null,
    hours: readHours(values),
    cooldown_s: Number(values.get("cooldown_s")),
  });
  const submit = (values) => {
    const draft = { name: values.get("name"), ...conditions(values) };
    if (!saved) return api.post("/rules", draft);
    // Sending only the changes keeps what another admin has changed meanwhile.
    const isChanged = ([name, value]) => JSON.stringify(value) !== JSON.stringify(saved[name]);
    return api.patch(
      path`/rules/${saved.id}`,
      Object.fromEntries(Object.entries(draft).filter(isChanged)),
    );
  };
  const preview = h(".well.stack.tight", { role: "status" }, h("p.muted", "Counting…"));
  const name = input("name", { value: rule.name, required: true, maxlength: 200 });
  const editable = h(".stack", conditionFields(rule, subjects, cameras));
  dialog(saved ? "Edit the rule" : "New rule", {
    fields: [field("Name", name, "Each alert carries it."), editable, preview],
    action: saved ? "Save" : "Add the rule",
    submit,
    done,
  });
  let latest = 0;
  const recount = async () => {
    const attempt = ++latest;
    const ask = async () => api.post("/rules/preview", conditions(new FormData(name.form)));
    const shown = await ask().then(previewInWords, (error) => h("p.muted", error.message));
    if (attempt === latest) fill(preview, shown);
  };
  const showWho = () => (subjects.hidden = name.form.elements.on.value !== "subject");
  editable.addEventListener("input", showWho);
  editable.addEventListener("input", debounce(recount));
  showWho();
  recount();
}

function conditionFields({ on, direction, hours, cooldown_s }, subjects, cameras) {
  const cooldowns = [...new Set([...COOLDOWNS_S, cooldown_s])].sort((a, b) => a - b);
  const cooldown = (s) => [s, s ? duration(s) : "None"];
  const zones = ["UTC", ...Intl.supportedValuesOf("timeZone")].map((zone) => [zone, zone]);
  const time = (name, value) => input(name, { type: "time", value });
  return [
    h(
      ".pair",
      field(
        "Tell me of",
        select("on", Object.entries(ON), on),
        'A walk that is "Not sure" is neither.',
      ),
      field(
        "In or out",
        select("direction", Object.entries(DIRECTIONS), direction ?? ""),
        "Only a camera with a line can tell.",
      ),
    ),
    h(".stack.tight", subjects, cameras),
    h(
      ".pair.narrow",
      field("From", time("hours", hours?.start), "Empty for the whole day."),
      field("Until", time("end", hours?.end), "It may be past midnight."),
      field("Time zone", select("time_zone", zones, hours?.time_zone ?? timeZone())),
      field(
        "Cool-down",
        select("cooldown_s", cooldowns.map(cooldown), cooldown_s),
        "Between one person's alerts.",
      ),
    ),
  ];
}

function readHours(values) {
  const [start, end] = [values.get("hours"), values.get("end")];
  if (!start && !end) return null;
  if (!start || !end) throw fieldProblem(start ? "end" : "hours", "Give both times, or neither.");
  return { start, end, time_zone: values.get("time_zone") };
}

function previewInWords({ alerts, fitting, examined, since, latest, problem }) {
  const held =
    examined > 0 && ` in the ${count(examined, "sighting")} since ${shortDateTime(since)}.`;
  const spared =
    fitting > alerts && ` It would have let ${count(fitting - alerts, "repeat")} pass.`;
  const example = (seen) => h("small.muted", `${headline(seen)} · ${placeAndTime(seen)}`);
  return [
    h(
      "p",
      held
        ? [h("strong", `It would have fired ${count(alerts, "time")}`), held, spared]
        : "No sighting is held to try it on.",
    ),
    latest.slice(0, EXAMPLES_SHOWN).map(example),
    problem && notice("warn", withCode(problem)),
  ];
}
