import { button } from "./controls.js";

const STORED = "gaitway.theme";

/** Applies the theme that the user chose, or else the system's. */
export function applyTheme() {
  document.documentElement.style.colorScheme = localStorage.getItem(STORED) ?? "";
}

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  if (localStorage.getItem(STORED)) localStorage.removeItem(STORED);
  else localStorage.setItem(STORED, system === "dark" ? "light" : "dark");
  applyTheme();
}

export const themeButton = () =>
  button("Switch between light and dark", switchTheme, {
    iconName: "theme",
    kind: "plain",
    iconOnly: true,
  });
