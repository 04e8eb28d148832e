import { request } from "../api.js";
import { h } from "../dom.js";
import { go, link } from "../routes.js";
import { brand, sessionControls } from "../shell.js";
import { badge, empty, field, form, later, paged, problem } from "../widgets.js";

/** `failure` is why the space in the address did not open. */
export function spacesPage(failure) {
  const byId = form(
    ({ id }) => go(link(id, "search")),
    h(
      "div.toolbar",
      field(
        "Or open one by its id",
        h("input", { name: "id", required: true, autocomplete: "off" }),
      ),
      h("button", "Open"),
    ),
  );
  const none = empty("graph", "No spaces yet", [
    "An agent’s first write makes one. For a sample, run ",
    h("code", "mindcairn demo"),
    ".",
  ]);
  return h(
    "main.doorway",
    brand(),
    h(
      "div",
      h("h1", "Pick a space"),
      h("p.muted", "Each is one memory: a team’s, an agent’s or a user’s."),
    ),
    failure && problem(failure),
    later(paged(load, none)),
    byId,
    sessionControls(),
  );
}

async function load(cursor) {
  const { spaces, nextCursor } = await request(
    "GET",
    `v1/spaces?${new URLSearchParams({ limit: 20, ...(cursor && { cursor }) })}`,
  );
  const row = ({ id, role }) =>
    h("li.flush", h("a.choice", { href: link(id, "search") }, h("strong", id), badge(role)));
  return { rows: spaces.map(row), nextCursor };
}
