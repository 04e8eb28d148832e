// Shows the page that the address names.

import { isSignedIn, openSpace } from "./api.js";
import { closeDialogs } from "./dialog.js";
import { fill, h } from "./dom.js";
import { auditPage } from "./pages/audit.js";
import { entityPage } from "./pages/entity.js";
import { graphPage } from "./pages/graph.js";
import { healthPage } from "./pages/health.js";
import { notePage, notesPage } from "./pages/notes.js";
import { reviewPage } from "./pages/review.js";
import { searchPage } from "./pages/search.js";
import { signInPage } from "./pages/sign-in.js";
import { spacesPage } from "./pages/spaces.js";
import { currentRoute, reload } from "./routes.js";
import { shell } from "./shell.js";
import { restoreTheme } from "./theme.js";
import { button, empty, loading, problem } from "./widgets.js";

// Each takes the space and the address's query, and gives its content.
const PAGES = new Map([
  ["search", searchPage],
  ["graph", graphPage],
  ["entity", entityPage],
  ["notes", notesPage],
  ["note", notePage],
  ["review", reviewPage],
  ["audit", auditPage],
  ["health", healthPage],
]);
const NEED_AN_ID = new Set(["entity", "note"]);

const app = document.getElementById("app");
let space = null;
let visits = 0;

async function show(whySignedOut) {
  const visit = ++visits;
  const { spaceId, page, query } = currentRoute();
  closeDialogs();
  if (!isSignedIn()) {
    space = null;
    return present(app, signInPage(whySignedOut));
  }
  if (!spaceId) return present(app, spacesPage());
  if (space?.id !== spaceId) {
    fill(app, loading());
    const opened = await openSpace(spaceId).catch((error) => error);
    if (visit !== visits) return;
    if (opened instanceof Error) return present(app, spacesPage(opened));
    space = opened;
  }
  const main = h("main", loading());
  fill(app, shell(space, page, main));
  const content = await contentOf(page, query);
  if (visit === visits) present(main, content);
}

async function contentOf(page, query) {
  if (NEED_AN_ID.has(page) && !query.id) return noSuchPage();
  try {
    return await (PAGES.get(page) ?? noSuchPage)(space, query);
  } catch (error) {
    const again = h("div", button("Try again", reload));
    return h("div.page", h("h1", "This page did not load"), problem(error), again);
  }
}

function noSuchPage() {
  return h("div.page", empty("alert", "There is no such page", "Pick one from the navigation."));
}

function present(frame, content) {
  fill(frame, content);
  const heading = content.querySelector("h1")?.textContent;
  document.title = heading ? `${heading} · Mindcairn` : "Mindcairn";
  content.tabIndex = -1;
  (content.querySelector("[data-focus]") ?? content).focus({ preventScroll: true });
}

addEventListener("hashchange", () => show());
addEventListener("signedout", (event) => show(event.detail));
restoreTheme();
show();
