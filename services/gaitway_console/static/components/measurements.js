import { h } from "../core/dom.js";
import { number } from "../core/format.js";
import { table } from "./table.js";

const CENTIMETRES = { factor: 100, digits: 1, unit: "cm" };

const MEASUREMENTS = {
  height_m: { label: "Head to ankle", ...CENTIMETRES },
  upper_torso_m: { label: "Head to hips", ...CENTIMETRES },
  lower_torso_m: { label: "Leg", ...CENTIMETRES },
  arm_length_m: { label: "Arm", ...CENTIMETRES },
  chest_size_m: { label: "Across the shoulders", ...CENTIMETRES },
  hip_size_m: { label: "Across the hips", ...CENTIMETRES },
  stride_length_m: { label: "Stride", ...CENTIMETRES },
  stride_time_s: { label: "Stride time", factor: 1, digits: 2, unit: "s" },
  speed_m_s: { label: "Speed", factor: 100, digits: 0, unit: "cm/s" },
};

function amount(name, value, signDisplay) {
  if (!Number.isFinite(value)) return "–";
  const { factor, digits, unit } = MEASUREMENTS[name];
  return `${number(value * factor, digits, signDisplay)} ${unit}`;
}

/** Returns the mean of each measurement over the walks that have it. */
export function meanMeasurements(walks) {
  const meanOf = (name) => {
    const values = walks.map((walk) => walk.measurements[name]).filter(Number.isFinite);
    return values.reduce((sum, value) => sum + value, 0) / values.length;
  };
  return Object.fromEntries(Object.keys(MEASUREMENTS).map((name) => [name, meanOf(name)]));
}

/** `sets` maps a heading to a walk's measurements. Two sets get a column for their difference. */
export function measurementsTable(sets) {
  const given = Object.entries(sets).filter(([, values]) => values);
  const isKnown = (name) => given.some(([, values]) => Number.isFinite(values[name]));
  const names = Object.keys(MEASUREMENTS).filter(isKnown);
  if (!names.length) return h("p.muted", "There are none for this walk.");
  const columns = { Measurement: (name) => MEASUREMENTS[name].label };
  for (const [heading, values] of given) columns[heading] = (name) => amount(name, values[name]);
  if (given.length === 2) {
    const [[, first], [, second]] = given;
    columns.Difference = (name) =>
      h("span.muted", amount(name, first[name] - second[name], "exceptZero"));
  }
  const shown = table(columns, names);
  shown.classList.add("numbers");
  return shown;
}
