// The notes of a space, newest first, and one note in full.

import { confirmChange } from "../dialog.js";
import { h } from "../dom.js";
import { noteLink } from "../facts.js";
import { shortened } from "../format.js";
import { link } from "../routes.js";
import {
  badge,
  button,
  definitions,
  empty,
  field,
  header,
  meta,
  notice,
  paged,
  time,
} from "../widgets.js";

export async function notesPage(space, { tag, conversation }) {
  const load = async (cursor) => {
    const filters = { tags: tag && [tag], conversation };
    const { items, nextCursor } = await space.call("list", { kind: "note", ...filters, cursor });
    return { rows: items.map((note) => row(space, note)), nextCursor };
  };
  const filter = (tag && `Tagged ${tag}.`) || (conversation && `The conversation ${conversation}.`);
  const everything = filter && h("a.button", { href: link(space.id, "notes") }, "All notes");
  return h(
    "div.page",
    header(
      "Notes",
      filter || "What agents and people chose to keep, in their own words.",
      everything,
    ),
    await paged(load, empty("notes", "No notes here", "Agents keep them with the remember tool.")),
  );
}

function row(space, note) {
  return h(
    "li.lines",
    h("p.prose", shortened(note.content, 400)),
    meta(
      note.speaker ?? note.author,
      time(note.occurredAt),
      tagLinks(space, note),
      note.status === "failed" && badge("failed", "bad"),
      noteLink(space, note.id),
    ),
  );
}

function tagLinks(space, { tags = [] }) {
  return tags.map((tag) => h("a", { href: link(space.id, "notes", { tag }) }, `#${tag}`));
}

export async function notePage(space, { id }) {
  const note = await space.call("get", { id });
  const { conversation } = note;
  const mayForget = space.may("writer") && !note.forgotten;
  return h(
    "div.page",
    header("Note", null, mayForget && button("Forget", () => forget(space, note))),
    note.forgotten &&
      notice("warn", "This note is forgotten: no search finds it. ", note.forgottenBecause),
    note.status === "failed" && notice("bad", "Its background work failed. ", note.reason),
    note.content && h("p.card.padded.prose.lead", note.content),
    h(
      "div.card",
      definitions([
        ["Speaker", note.speaker],
        ["Said", note.occurredAt && time(note.occurredAt)],
        ["Kept by", note.author],
        ["Lane", note.lane],
        ["Source", note.source],
        [
          "Conversation",
          conversation && h("a", { href: link(space.id, "notes", { conversation }) }, conversation),
        ],
        ["Tags", note.tags?.length && h("div.row", tagLinks(space, note))],
        ["Layers", note.scope?.join(", ")],
        ["Id", h("code", note.id)],
      ]),
    ),
  );
}

function forget(space, { id }) {
  confirmChange({
    title: "Forget this note",
    verb: "Forget",
    isDestructive: true,
    body: [
      h("p.muted", "Searches stop finding it. Facts that quote it stay."),
      field("Reason (optional)", h("input", { name: "reason", autocomplete: "off" })),
    ],
    async act({ reason }) {
      await space.call("forget", { id, reason: reason || null });
      return "Note forgotten.";
    },
  });
}
