// The audit log: who changed what and when, newest first.

import { undoEpisode } from "../corrections.js";
import { h } from "../dom.js";
import { count, words } from "../format.js";
import { go, link } from "../routes.js";
import {
  badge,
  button,
  empty,
  field,
  form,
  header,
  later,
  meta,
  needsRole,
  paged,
  time,
} from "../widgets.js";

const FILTERS = [
  { name: "record", label: "Entity name or record id", type: "text" },
  { name: "author", label: "Author", type: "text" },
  { name: "from", label: "Since (UTC)", type: "date" },
  { name: "to", label: "Before (UTC)", type: "date" },
];
const KINDS = { relationship: "fact" };
// An episode is summed up by the first of these that it changed.
const PROMINENCE = ["fact", "note", "proposal", "entity"];

export function auditPage(space, { record, author, from, to }) {
  const title = header("Audit log", "Every change, with who made it.");
  if (!space.may("admin")) {
    return h(
      "div.page",
      title,
      empty("lock", "For admins", needsRole(space, "admin", "The audit log")),
    );
  }
  const filters = { record, author, from, to };
  const load = async (cursor) => {
    const { episodes, nextCursor } = await space.call("audit", { ...filters, cursor });
    return { rows: episodes.map((episode) => row(space, episode)), nextCursor };
  };
  const filter = ({ name, label, type }) =>
    field(label, h("input", { name, type, value: filters[name], autocomplete: "off" }));
  return h(
    "div.page",
    title,
    form(
      (values) => go(link(space.id, "audit", values)),
      h("div.toolbar", FILTERS.map(filter), h("button", "Filter")),
    ),
    later(
      paged(
        load,
        empty("audit", "No changes found", "Each write, correction and decision appears here."),
      ),
    ),
  );
}

function row(space, { id, at, tool, author, changes }) {
  const rank = (change) => PROMINENCE.indexOf(kindOf(change)) + 1 || PROMINENCE.length + 1;
  const ordered = changes.toSorted((a, b) => rank(a) - rank(b));
  const undo = button("Undo", () => undoEpisode(space, id));
  return h(
    "li.flush",
    h(
      "details.episode",
      h(
        "summary",
        h("span", badge(tool)),
        h("span.gist", ordered[0].text ?? `${kindOf(ordered[0])} ${ordered[0].op}`),
        meta(count(changes.length, "change"), author, time(at)),
      ),
      h(
        "div.stack",
        h("ul.changes", ordered.map(changeLine)),
        h("div.split", h("code", id), tool !== "erase" && undo),
      ),
    ),
  );
}

function kindOf({ record }) {
  const [, kind] = record.match(/^mem:([^/]*)/);
  return KINDS[kind] ?? kind;
}

function changeLine(change) {
  const fields = Object.entries(change.diff).map(
    ([name, values]) => `${words(name)}: ${difference(values)}`,
  );
  return h(
    "li",
    h("span.muted", `${kindOf(change)} ${change.op}`),
    h("div", change.text ?? h("code", change.record), meta(fields)),
  );
}

function difference({ before, after, removed, added }) {
  const shown = (value) =>
    (typeof value === "string" ? value : JSON.stringify(value ?? undefined)) || "none";
  if (!added) return `${shown(before)} → ${shown(after)}`;
  return [
    ...removed.map((each) => `−${shown(each)}`),
    ...added.map((each) => `+${shown(each)}`),
  ].join(" ");
}
