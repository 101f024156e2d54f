// The key lasts as long as the tab, unless its holder asks this device to remember it.

const KEY = "gaitway.key";
const NOTICE = "gaitway.notice";
const ROLES = ["viewer", "operator", "admin"];

export const session = {
  key: sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY),
  /** What `/me` says of the key. */
  me: null,
};

/** Whether the key has this role or a higher one. The server has the last word. */
export const may = (role, me = session.me) => ROLES.indexOf(me.role) >= ROLES.indexOf(role);

export function signIn(key, { remember }) {
  session.key = key;
  (remember ? localStorage : sessionStorage).setItem(KEY, key);
}

/** Loads the page anew, so that nothing of what the key saw stays in memory. */
export function signOut(notice = "") {
  for (const storage of [sessionStorage, localStorage]) storage.removeItem(KEY);
  sessionStorage.setItem(NOTICE, notice);
  location.reload();
}

/** Signing out of one tab signs out the others that the device remembered. */
export function followOtherTabs() {
  addEventListener("storage", (change) => change.key === KEY && !change.newValue && signOut());
}

/** Why the last session ended, once. */
export function takeNotice() {
  const notice = sessionStorage.getItem(NOTICE);
  sessionStorage.removeItem(NOTICE);
  return notice;
}
