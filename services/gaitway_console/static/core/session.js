// The key lasts as long as the tab, unless its holder asks this device to remember it.

const KEY = "gaitway.key";
const NOTICE = "gaitway.notice";
const ROLES = ["viewer", "operator", "admin"];

export const session = {
  key: sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY),
  /** The key's id, name and role, from `/me`. */
  me: null,
};

/** Tells whether the key has at least this role. The server checks it again. */
export const may = (role, me = session.me) => ROLES.indexOf(me.role) >= ROLES.indexOf(role);

export function signIn(key, { remember }) {
  session.key = key;
  (remember ? localStorage : sessionStorage).setItem(KEY, key);
}

/** Forgets the key and reloads the page, so that none of its data stays in memory. */
export function signOut(notice = "") {
  for (const storage of [sessionStorage, localStorage]) storage.removeItem(KEY);
  sessionStorage.setItem(NOTICE, notice);
  location.reload();
}

/** Signs this tab out when another tab forgets the remembered key. */
export function followOtherTabs() {
  addEventListener("storage", (change) => change.key === KEY && !change.newValue && signOut());
}

/** Returns why the last session ended, and forgets it. */
export function takeNotice() {
  const notice = sessionStorage.getItem(NOTICE);
  sessionStorage.removeItem(NOTICE);
  return notice;
}
