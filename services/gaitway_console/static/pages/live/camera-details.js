import { dialog } from "../../components/dialog.js";
import { load } from "../../components/load.js";
import { facts, notice } from "../../components/parts.js";
import { toast } from "../../components/toast.js";
import { api, path } from "../../core/api.js";
import { cameraLabel } from "../../core/cameras.js";
import { h } from "../../core/dom.js";
import { count, number, percent, shortDateTime } from "../../core/format.js";
import { links } from "../../core/router.js";
import { may } from "../../core/session.js";
import { kindsInWords } from "../../core/words.js";

export function showCamera(camera) {
  const mayForget = may("admin") && !camera.online && camera.heard_at;
  dialog(`Camera ${cameraLabel(camera.name)}`, {
    fields: [
      camera.problem && notice("warn", camera.problem),
      health(camera),
      may("operator") && load(() => rejected(camera.name)),
      h("a", { href: links.sightings({ camera: camera.name }) }, "Its sightings"),
    ],
    action: mayForget && "Take it off the list",
    kind: "danger",
    submit: () => api.delete(path`/cameras/${camera.name}`),
    done: () => toast("Forgotten. A camera stays listed until its key is revoked too."),
  });
}

function health(camera) {
  const { clock_error_s: aheadS, unusable_share: unusable } = camera;
  return facts([
    ["Name", camera.label && h("span.code", camera.name)],
    ["Sees", kindsInWords(camera.kinds)],
    ["Tells in from out", camera.has_line ? "Yes, by its line" : "No: it has no line"],
    ["Takes snapshots", camera.snapshots ? "Yes" : "No"],
    ["Frames a second", camera.fps && number(camera.fps)],
    ["Last heard", camera.heard_at ? shortDateTime(camera.heard_at) : "Never"],
    ["Last saw somebody", camera.last_frame_at ? shortDateTime(camera.last_frame_at) : "Never"],
    ["Can recognise", count(camera.recognisable_subjects, "subject")],
    ["Walks in 24 hours", number(camera.walks)],
    ["Unusable among them", unusable !== null && percent(unusable)],
    ["Frames given up", number(camera.dropped_frames)],
    [
      "Its clock is off by",
      aheadS !== null && `${number(aheadS, 1, "exceptZero")} s, corrected for`,
    ],
  ]);
}

async function rejected(name) {
  const { items } = await api.get(path`/cameras/${name}/rejected`);
  if (!items.length) return null;
  return notice("warn", `It has sent malformed data in the last day. ${items[0].reason}`);
}
