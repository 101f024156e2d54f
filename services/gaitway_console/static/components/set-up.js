import { links } from "../core/router.js";
import { may } from "../core/session.js";
import { linkButton } from "./controls.js";

/** Leads an admin from an empty page to the usual way of enrolling people. */
export const setUpButton = () =>
  may("admin") &&
  linkButton("Name your visitors", links.visitors(), { iconName: "route", kind: "primary" });
