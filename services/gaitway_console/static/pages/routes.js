import { livePage } from "./live/page.js";
import { matchPage } from "./match.js";
import { settingsPage } from "./settings/page.js";
import { sightingPage } from "./sighting/page.js";
import { sightingsPage } from "./sightings.js";
import { capturePage } from "./subject/capture.js";
import { subjectPage } from "./subject/page.js";
import { subjectsPage } from "./subjects.js";

/** `role` is the lowest role that may open the page. Pages with an `iconName` are in the menu. */
export const ROUTES = [
  { at: "/", title: "Live", role: "viewer", page: livePage, iconName: "camera" },
  { at: "/sightings", title: "Sightings", role: "viewer", page: sightingsPage, iconName: "walk" },
  { at: "/sightings/*", title: "Sighting", role: "viewer", page: sightingPage },
  { at: "/subjects", title: "Subjects", role: "operator", page: subjectsPage, iconName: "people" },
  { at: "/subjects/*", title: "Subject", role: "operator", page: subjectPage },
  { at: "/subjects/*/capture", title: "Enrol at a camera", role: "admin", page: capturePage },
  { at: "/match", title: "Match a file", role: "operator", page: matchPage, iconName: "file" },
  { at: "/settings", title: "Settings", role: "viewer", page: settingsPage, iconName: "settings" },
  { at: "/settings/*", title: "Settings", role: "viewer", page: settingsPage },
];
