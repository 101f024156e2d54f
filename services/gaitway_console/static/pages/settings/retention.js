import { field, input } from "../../components/controls.js";
import { dialog } from "../../components/dialog.js";
import { form } from "../../components/form.js";
import { load } from "../../components/load.js";
import { card } from "../../components/parts.js";
import { toast } from "../../components/toast.js";
import { api } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { may } from "../../core/session.js";

const PERIODS = {
  frames_hours: [
    "Frames of live walks, in hours",
    "Without them a sighting cannot be replayed or enrolled.",
  ],
  sightings_days: ["Sightings of subjects, in days", "Events are kept as long."],
  passers_by_hours: [
    "Sightings of passers-by, in hours",
    "They never agreed to anything. With 0 they are only counted.",
  ],
};

export function retentionTab() {
  return load(async (reload) => {
    const policy = await api.get("/settings");
    const period = ([name, [label, hint]]) => {
      const limits = {
        type: "number",
        min: 0,
        step: "any",
        required: true,
        readonly: !may("admin"),
      };
      return field(label, input(name, { ...limits, value: policy[name] }), hint);
    };
    const submit = (values) => save(policy, values, reload);
    return h(
      ".columns",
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
    );
  });
}

function save(policy, values, reload) {
  const wanted = Object.fromEntries([...values].map(([name, text]) => [name, Number(text)]));
  const submit = async () => {
    await api.patch("/settings", wanted);
    toast("Saved.");
    await reload();
  };
  if (Object.keys(wanted).every((name) => wanted[name] >= policy[name])) return submit();
  const about = "Whatever is older than the new periods is deleted at once, for good.";
  dialog("Keep things for less time?", {
    about,
    action: "Save and delete",
    kind: "danger",
    submit,
  });
}
