import { form } from "../../components/form.js";
import { load } from "../../components/load.js";
import { card, empty, facts, figures, notice } from "../../components/parts.js";
import { toast } from "../../components/toast.js";
import { api } from "../../core/api.js";
import { fill, h } from "../../core/dom.js";
import { count, dateTime, number, percent } from "../../core/format.js";
import { links } from "../../core/router.js";
import { may } from "../../core/session.js";
import { debounce } from "../../core/timing.js";
import { kindsInWords } from "../../core/words.js";

const RATES = [0.0001, 0.0002, 0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5];
const ESTIMATED =
  "Estimated from the enrolled walks. Other days, clothes and cameras usually do worse, " +
  "so set it beside what reviews have found.";

const oneIn = (rate) => `1 in ${number(1 / rate)}`;

export function accuracyTab() {
  return load(async (reload) => {
    const [model, policy] = await Promise.all([api.get("/model"), api.get("/settings")]);
    return h(
      ".columns",
      rateCard(policy, reload),
      h(".stack", reviewsCard(model.reviews), modelCard(model)),
    );
  });
}

function rateCard(policy, reload) {
  const inForce = policy.false_alarm_rate;
  const rates = [...new Set([...RATES, inForce])].sort((a, b) => a - b);
  const slider = h("input", {
    type: "range",
    "aria-label": "False-alarm rate",
    max: rates.length - 1,
    value: rates.indexOf(inForce),
  });
  const chosen = () => rates[slider.value];
  const reading = h("p.reading");
  const costs = load(async () => costsOf(await api.get("/model", { false_alarm_rate: chosen() })));
  const read = () => {
    slider.ariaValueText = oneIn(chosen());
    const unsaved =
      chosen() !== inForce && h("small.muted", ` Not saved: ${oneIn(inForce)} is in force.`);
    fill(reading, h("strong", oneIn(chosen())), " strangers' walks may be given a name.", unsaved);
  };
  slider.addEventListener("input", read);
  slider.addEventListener("input", debounce(costs.reload));
  read();

  const save = async () => {
    await api.patch("/settings", { false_alarm_rate: chosen() }, { ifUnchanged: policy });
    toast("Saved. The next match follows it.");
    await reload();
  };
  const ends = h(
    ".axis",
    h("small", "Strict: more misses"),
    h("small", "Lenient: more false alarms"),
  );
  return card(
    "False-alarm rate",
    { about: "Naming fewer strangers means missing more of your own people." },
    form({
      fields: [reading, h("", slider, ends), costs],
      action: may("admin") && "Save",
      submit: save,
    }),
  );
}

function costsOf({ expectations }) {
  const fused = expectations.filter(({ method }) => method === "fused");
  if (!fused.length)
    return empty(
      "people",
      "Nothing to estimate from",
      "Enrol a few subjects to see what a rate costs.",
    );
  return h(".stack", fused.map(expectation), h("p.muted", ESTIMATED));
}

function expectation({ kind, subjects, calibrated, wrong_names_per_day, ...rates }) {
  const share = (rate, of) =>
    rate === null ? ["–", "too few walks to tell"] : [percent(rate), of];
  return h(
    ".stack.tight.well",
    h("h3", `What it costs on ${kindsInWords([kind])}, with ${count(subjects, "subject")}`),
    figures([
      ["Short walks missed", ...share(rates.miss_rate_short, "about 2 s, as a Kinect sees")],
      ["Long walks missed", ...share(rates.miss_rate_long, "4 s or more")],
      ["Given another's name", ...share(rates.wrong_name_rate, "of subjects' walks")],
      [
        "Wrong names a day",
        number(wrong_names_per_day, 1),
        "if the last day's walks were all of this kind",
      ],
    ]),
    !calibrated &&
      notice(
        "warn",
        "The gallery is too small to set this rate, so a cautious built-in threshold is used.",
      ),
  );
}

function reviewsCard({ confirmed, wrong, missed }) {
  const named = confirmed + wrong;
  return card(
    "What reviews have found",
    {
      about: "In the last 30 days.",
      actions: h(
        "a",
        { href: links.sightings({ verdict: "match", review: "wrong" }) },
        "See the errors",
      ),
    },
    figures([
      ["Confirmed", number(confirmed)],
      ["Wrong names", number(wrong), named > 0 && `${percent(wrong / named)} of reviewed`],
      ["Missed", number(missed)],
    ]),
  );
}

function modelCard(model) {
  return card(
    "Model",
    { about: "It is fitted again by itself when the gallery changes." },
    facts([
      ["State", model.pending ? "A new fit is due. Matching goes on." : "Up to date"],
      ["Fitted", model.fitted_at ? dateTime(model.fitted_at) : "Not yet"],
      ["On", model.fitted_at && count(model.fitted_walks, "walk")],
      [
        "In doubt",
        model.doubted_subjects > 0 &&
          h(
            "a",
            { href: links.subjects({ doubted: true }) },
            count(model.doubted_subjects, "subject"),
          ),
      ],
      ["Version", number(model.version)],
    ]),
  );
}
