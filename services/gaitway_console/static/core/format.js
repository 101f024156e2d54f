// Formats numbers and times in the browser's locale.

const DAY_MS = 86_400_000;

export const number = (value, digits = 0, signDisplay = "auto") =>
  value.toLocaleString([], {
    minimumFractionDigits: digits,
    maximumFractionDigits: digits,
    signDisplay,
  });

export const percent = (share) =>
  share.toLocaleString([], { style: "percent", maximumSignificantDigits: 2 });

export const count = (amount, noun) => `${number(amount)} ${noun}${amount === 1 ? "" : "s"}`;

export const clock = (at) => new Date(at).toLocaleTimeString([], { timeStyle: "medium" });

export const day = (at) => new Date(at).toLocaleDateString([], { dateStyle: "medium" });

export const dateTime = (at) => `${day(at)}, ${clock(at)}`;

/** Returns the time, with the date unless that is today. */
export const shortDateTime = (at) => (day(at) === day(Date.now()) ? clock(at) : dateTime(at));

export const daysUntil = (at) => (new Date(at) - Date.now()) / DAY_MS;

/** A `datetime-local` field's value is in the reader's zone and does not say so. */
export function toLocalInput(at) {
  const date = new Date(at);
  return new Date(date - date.getTimezoneOffset() * 60_000).toJSON()?.slice(0, 16);
}

export const fromLocalInput = (value) => new Date(value).toJSON();

/** Compares in natural order, in which door-2 comes before door-10. */
export const byName = new Intl.Collator([], { numeric: true }).compare;

export const sentence = (name) =>
  name.charAt(0).toUpperCase() + name.slice(1).replace(/[-_]/g, " ");
