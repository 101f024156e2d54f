import { pageHeader, tabs } from "../../components/parts.js";
import { h } from "../../core/dom.js";
import { links } from "../../core/router.js";
import { may } from "../../core/session.js";
import { alertsTab } from "./list.js";
import { rulesTab } from "./rules.js";

const ABOUT =
  "A rule tells you of a subject or a stranger. Gaitway can be wrong: check before you act.";
const TABS = [
  [links.alerts(), "Alerts"],
  [links.rules(), "Rules"],
];

const framed = (tab, href) => (visit) => {
  const actions = h(".actions");
  return h(
    ".stack",
    pageHeader("Alerts", { about: ABOUT, actions }),
    may("admin") && tabs("Alerts and rules", TABS, href),
    tab({ ...visit, actions }),
  );
};

export const alertsPage = framed(alertsTab, links.alerts());
export const rulesPage = framed(rulesTab, links.rules());
