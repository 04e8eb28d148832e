// Light or dark: the system's choice, until the person makes their own.

const CHOICE = "mindcairn.theme";
const root = document.documentElement;

export function restoreTheme() {
  root.style.colorScheme = localStorage.getItem(CHOICE) ?? "";
}

export function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (root.style.colorScheme || system) === "dark" ? "light" : "dark";
  if (next === system) localStorage.removeItem(CHOICE);
  else localStorage.setItem(CHOICE, next);
  restoreTheme();
}
