// Formats numbers and times in the browser's locale.

export const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;

export const number = (value, digits = 0, signDisplay = "auto") =>
  value.toLocaleString([], {
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
    signDisplay,
  });

export const percent = (share) =>
  share.toLocaleString([], { style: "percent", maximumSignificantDigits: 2 });

export const count = (amount, noun) =>
  `${amount.toLocaleString()} ${noun}${amount === 1 ? "" : "s"}`;

const UNITS_S = { day: 86_400, hour: 3600, minute: 60 };

/** Says a time in the largest unit that divides it. */
export function duration(seconds) {
  const [unit, size] = Object.entries(UNITS_S).find(([, s]) => seconds % s === 0) ?? ["second", 1];
  return count(seconds / size, unit);
}

export const timeZone = () => Intl.DateTimeFormat().resolvedOptions().timeZone;

export const clock = (at) => new Date(at).toLocaleTimeString([], { timeStyle: "medium" });

export const day = (at) => new Date(at).toLocaleDateString([], { dateStyle: "medium" });

export const dateTime = (at) => `${day(at)}, ${clock(at)}`;

/** Returns the time, with the date unless that is today. */
export const shortDateTime = (at) => (day(at) === day(Date.now()) ? clock(at) : dateTime(at));

export const daysUntil = (at) => (new Date(at) - Date.now()) / DAY_MS;

/** Compares in natural order, in which door-2 comes before door-10. */
export const byName = new Intl.Collator([], { numeric: true }).compare;

export const sentence = (name) =>
  name.charAt(0).toUpperCase() + name.slice(1).replace(/[-_]/g, " ");
