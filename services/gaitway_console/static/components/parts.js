// The small pieces that pages are laid out with.

import { h } from "../core/dom.js";
import { icon } from "./icon.js";

const LOGO = new URL("../icon.svg", import.meta.url);

export const brand = () => h("span.brand", h("img", { src: LOGO, alt: "" }), "Gaitway");

export function pageHeader(title, { about, back, lead, beside, actions } = {}) {
  return h(
    "header.page-header",
    back && h("a.back", { href: back.href }, icon("back"), back.label),
    h(".title", lead, h("", h(".row", h("h1", title), beside), about && h("p.muted", about))),
    h(".actions", actions),
  );
}

export function card(title, { about, actions }, ...body) {
  const heading = h("", h("h2", title), about && h("p.muted", about));
  return h("section.card", { "aria-label": title }, h("header", heading, actions), body);
}

/** `each` holds pairs of a link and its title. */
export function tabs(label, each, current) {
  const link = ([href, title]) =>
    h("a", { href, "aria-current": href === current && "page" }, title);
  return h("nav.tabs", { "aria-label": label }, each.map(link));
}

export const badge = ({ label, tone }) => h("span.badge", { "data-tone": tone }, label);

const NOTICE_ICONS = { good: "check", warn: "alert", bad: "alert" };

export function notice(tone, text, actions) {
  return h(
    ".notice",
    { "data-tone": tone, role: tone === "bad" && "alert" },
    icon(NOTICE_ICONS[tone] ?? "info"),
    h("p", text),
    actions && h(".actions", actions),
  );
}

export function empty(iconName, title, text, action) {
  return h(
    ".empty",
    h("span.icon-disc", icon(iconName)),
    h("strong", title),
    h("p.muted", text),
    action,
  );
}

/** Shows a name's initials. A number at its end is kept whole, as in `P12`. */
export function avatar(name, tone = "accent") {
  const words = name.match(/[\p{L}\p{N}]+/gu) ?? ["?"];
  const [first, last] = [words[0], words.length > 1 ? words.at(-1) : ""];
  const initials = [...first][0] + (/^\d{1,2}$/.test(last) ? last : ([...last][0] ?? ""));
  return h("span.avatar", { "data-tone": tone, "aria-hidden": "true" }, initials.toUpperCase());
}

/** Sets the words that a sentence of the API puts in backticks as code. */
export const withCode = (text) =>
  text.split("`").map((part, place) => (place % 2 ? h("code", part) : part));

export const twoLines = (first, second) =>
  h("span.two-lines", h("strong", first), h("small", second));

/** Lists pairs of a term and its value, skipping those with no value. */
export function facts(pairs) {
  const known = pairs.filter(([, value]) => value);
  return h(
    "dl.facts",
    known.map(([term, value]) => h("", h("dt", term), h("dd", value))),
  );
}

/** Shows large numbers side by side, each given as `[label, value, remark]`. */
export function figures(each) {
  const figure = ([label, value, remark]) =>
    h("", h("dt", label), h("dd", value, remark && h("small", remark)));
  return h("dl.figures", each.map(figure));
}
