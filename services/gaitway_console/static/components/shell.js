// Draws the menu, the account and the outage banner around the current page.

import { fill, h } from "../core/dom.js";
import { onEvents, stream } from "../core/events.js";
import { sentence } from "../core/format.js";
import { currentRoute } from "../core/router.js";
import { may, session, signOut } from "../core/session.js";
import { button, linkButton } from "./controls.js";
import { clearFiltersButton } from "./filter-bar.js";
import { icon } from "./icon.js";
import { staleNotice } from "./notices.js";
import { brand, empty, twoLines } from "./parts.js";
import { themeButton } from "./theme.js";

export function shell(routes) {
  const main = h("main", { tabindex: -1 });
  const menu = h("nav", { "aria-label": "Pages" });
  let visit;
  const show = () => {
    visit?.abort();
    visit = new AbortController();
    for (const open of document.querySelectorAll("dialog")) open.close();
    const route = currentRoute(routes);
    document.title = `${route.title ?? "Not found"} · Gaitway`;
    fill(menu, routes.filter((each) => each.iconName && may(each.role)).map(entry(route)));
    fill(main, pageOf(route, visit.signal));
  };
  addEventListener("hashchange", () => {
    show();
    scrollTo(0, 0);
    main.focus({ preventScroll: true });
  });
  show();
  const skip = h("button.button.skip", { onclick: () => main.focus() }, "Skip to the page");
  return h(".shell", skip, h("aside.sidebar", brand(), menu, account()), h("", outage(), main));
}

function pageOf({ page, role, id, query, repeated }, signal) {
  const home = linkButton("Go to Live", "#/");
  if (!page) return empty("search", "No such page", "The address names no page of Gaitway.", home);
  if (!may(role))
    return empty("key", "Not for this key", `This page needs the role ${role}.`, home);
  if (repeated) {
    const text = `It gives "${repeated}" more than once, and only one value can be used.`;
    return empty("alert", "This address is ambiguous", text, clearFiltersButton());
  }
  return page({ id, query, signal });
}

const entry = (current) => (route) => {
  const isCurrent = current.at?.split("/")[1] === route.at.split("/")[1];
  const attributes = { href: `#${route.at}`, "aria-current": isCurrent && "page" };
  return h("a", attributes, icon(route.iconName), route.title, route.mark);
};

function account() {
  const leave = { iconName: "leave", kind: "plain", iconOnly: true };
  return h(
    "footer",
    twoLines(sentence(session.me.role), session.me.name),
    themeButton(),
    button("Sign out", () => signOut(), leave),
  );
}

function outage() {
  const reason = "The connection is lost. Reconnecting…";
  const banner = h(".outage", { role: "status" });
  const show = () => {
    const isLost = !stream.isConnected && !document.hidden;
    return fill(banner, isLost && staleNotice({ since: stream.heardMs, reason }));
  };
  onEvents(["connection"], show);
  return show();
}
