import { field, input } from "../../components/controls.js";
import { dialog } from "../../components/dialog.js";
import { form } from "../../components/form.js";
import { load } from "../../components/load.js";
import { deletionNotice } from "../../components/notices.js";
import { card } from "../../components/parts.js";
import { toast } from "../../components/toast.js";
import { api } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { count } from "../../core/format.js";
import { may } from "../../core/session.js";
import { linkingCard } from "../visitors/switch.js";

const PERIODS = {
  frames_hours: {
    what: "Frames of live walks",
    unit: "hour",
    hint: "Without them a sighting cannot be replayed or enrolled.",
  },
  sightings_days: { what: "Sightings of subjects", unit: "day", hint: "Events are kept as long." },
  passers_by_hours: {
    what: "Sightings of passers-by",
    unit: "hour",
    hint: "They never agreed to anything. With 0 they are only counted.",
  },
};

export function retentionTab() {
  return load(async (reload) => {
    const policy = await api.get("/settings");
    const period = ([name, { what, unit, hint }]) => {
      const limits = {
        type: "number",
        min: 0,
        step: "any",
        required: true,
        readonly: !may("admin"),
      };
      return field(`${what}, in ${unit}s`, input(name, { ...limits, value: policy[name] }), hint);
    };
    const submit = (values) => save(policy, values, reload);
    return h(
      ".columns.even",
      card(
        "How long things are kept",
        {
          about:
            "Gaitway deletes them by itself. Enrolled walks stay until their subject is erased.",
        },
        form({
          fields: Object.entries(PERIODS).map(period),
          action: may("admin") && "Save",
          submit,
        }),
      ),
      linkingCard(policy, reload),
    );
  });
}

/** Sends only the periods that were changed, and asks first if any has become shorter. */
function save(policy, values, reload) {
  const changes = [...values]
    .map(([name, text]) => [name, Number(text)])
    .filter(([name, period]) => period !== policy[name]);
  const submit = async () => {
    await api.patch("/settings", Object.fromEntries(changes), { ifUnchanged: policy });
    toast("Saved.");
    await reload();
  };
  const shortened = changes.filter(([name, period]) => period < policy[name]);
  if (!shortened.length) return submit();
  const warning = ([name, period]) => {
    const { what, unit } = PERIODS[name];
    const older = period ? ` older than ${count(period, unit)}` : "";
    return deletionNotice(`all ${what.toLowerCase()}${older}`);
  };
  dialog("Keep things for less time?", {
    warnings: () => shortened.map(warning),
    action: "Save and delete",
    kind: "danger",
    submit,
  });
}
