import { unseenAlerts } from "./alerts/announce.js";
import { alertsPage, rulesPage } from "./alerts/page.js";
import { livePage } from "./live/page.js";
import { matchPage } from "./match.js";
import { presencePage } from "./presence.js";
import { settingsPage } from "./settings/page.js";
import { sightingPage } from "./sighting/page.js";
import { sightingsPage } from "./sightings.js";
import { capturePage } from "./subject/capture.js";
import { subjectPage } from "./subject/page.js";
import { subjectsPage } from "./subjects.js";
import { visitorsPage } from "./visitors/list.js";
import { visitorPage } from "./visitors/page.js";

/**
 * `role` is the lowest role that may open the page. Pages with an `iconName` are in the menu, where
 * a `mark` follows the title.
 */
export const ROUTES = [
  { at: "/", title: "Live", role: "viewer", page: livePage, iconName: "camera" },
  {
    at: "/alerts",
    title: "Alerts",
    role: "viewer",
    page: alertsPage,
    iconName: "bell",
    mark: unseenAlerts,
  },
  { at: "/alerts/rules", title: "Rules", role: "admin", page: rulesPage },
  { at: "/presence", title: "Presence", role: "viewer", page: presencePage, iconName: "place" },
  { at: "/sightings", title: "Sightings", role: "viewer", page: sightingsPage, iconName: "walk" },
  { at: "/sightings/*", title: "Sighting", role: "viewer", page: sightingPage },
  { at: "/visitors", title: "Visitors", role: "operator", page: visitorsPage, iconName: "route" },
  { at: "/visitors/*", title: "Visitor", role: "operator", page: visitorPage },
  { at: "/subjects", title: "Subjects", role: "operator", page: subjectsPage, iconName: "people" },
  { at: "/subjects/*", title: "Subject", role: "operator", page: subjectPage },
  { at: "/subjects/*/capture", title: "Enrol at a camera", role: "admin", page: capturePage },
  { at: "/match", title: "Match a file", role: "operator", page: matchPage, iconName: "file" },
  { at: "/settings", title: "Settings", role: "viewer", page: settingsPage, iconName: "settings" },
  { at: "/settings/*", title: "Settings", role: "viewer", page: settingsPage },
];
