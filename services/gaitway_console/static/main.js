import { load } from "./components/load.js";
import { shell } from "./components/shell.js";
import { applyTheme } from "./components/theme.js";
import { api } from "./core/api.js";
import { fetchCameras, followCameras } from "./core/cameras.js";
import { fill } from "./core/dom.js";
import { followEvents } from "./core/events.js";
import { followOtherTabs, session } from "./core/session.js";
import { announceAlerts } from "./pages/alerts/announce.js";
import { ROUTES } from "./pages/routes.js";
import { signInPage } from "./pages/sign-in.js";

async function signedIn() {
  [session.me] = await Promise.all([api.get("/me"), fetchCameras()]);
  followCameras();
  announceAlerts();
  // The event stream starts first, so that no change after a page has loaded is missed.
  await followEvents();
  return shell(ROUTES);
}

function start() {
  fill(document.getElementById("app"), session.key ? load(signedIn) : signInPage(start));
}

applyTheme();
followOtherTabs();
start();
