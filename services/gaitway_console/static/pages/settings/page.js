import { empty, pageHeader, tabs } from "../../components/parts.js";
import { h } from "../../core/dom.js";
import { may } from "../../core/session.js";
import { accuracyTab } from "./accuracy.js";
import { auditTab } from "./audit.js";
import { keysTab } from "./keys.js";
import { retentionTab } from "./retention.js";
import { webhooksTab } from "./webhooks.js";

const TABS = [
  { id: "accuracy", title: "Accuracy", role: "viewer", tab: accuracyTab },
  { id: "retention", title: "Privacy", role: "viewer", tab: retentionTab },
  { id: "keys", title: "Keys", role: "admin", tab: keysTab },
  { id: "webhooks", title: "Webhooks", role: "admin", tab: webhooksTab },
  { id: "audit", title: "Audit log", role: "admin", tab: auditTab },
];

export function settingsPage({ id, query, signal }) {
  const offered = TABS.filter(({ role }) => may(role));
  const current = id ? offered.find((each) => each.id === id) : offered[0];
  const hrefOf = (each) => `#/settings/${each.id}`;
  const about = may("admin")
    ? "They hold for the whole site, at once."
    : "Only an admin can change them.";
  return h(
    ".stack",
    pageHeader("Settings", { about }),
    tabs(
      "Settings",
      offered.map((each) => [hrefOf(each), each.title]),
      current && hrefOf(current),
    ),
    current?.tab({ query, signal }) ?? empty("key", "Not for this key", "It has no such settings."),
  );
}
