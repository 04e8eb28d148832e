// What surrounds a page: the space, the navigation and the session's controls.

import { signOut } from "./api.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";
import { link } from "./routes.js";
import { switchTheme } from "./theme.js";

const NAVIGATION = {
  search: "Search",
  graph: "Graph",
  notes: "Notes",
  review: "Review",
  audit: "Audit log",
  health: "Health",
};
const PARENTS = { entity: "graph", note: "notes" };

export const brand = () =>
  h("div.brand", h("img", { src: "console/logo.svg", alt: "" }), "Mindcairn");

export function shell(space, page, main) {
  const entry = ([name, title]) => {
    const isCurrent = name === (PARENTS[page] ?? page);
    const target = { href: link(space.id, name), "aria-current": isCurrent && "page" };
    return h("a", target, icon(name), title);
  };
  const sidebar = h(
    "header.sidebar",
    h("button.skip", { onclick: () => main.firstChild.focus() }, "Skip to the page"),
    brand(),
    h(
      "a.space",
      { href: "#/", title: "Switch space" },
      h("span", h("strong", space.id), h("small", space.role)),
      icon("switch"),
    ),
    h("nav", { "aria-label": "Pages" }, Object.entries(NAVIGATION).map(entry)),
    sessionControls(),
  );
  return h("div.shell", sidebar, main);
}

export function sessionControls() {
  const control = (name, label, onclick) =>
    h("button.quiet", { onclick, "aria-label": label }, icon(name), h("span", label));
  return h(
    "div.session",
    control("theme", "Switch theme", switchTheme),
    control("leave", "Sign out", () => signOut()),
  );
}
