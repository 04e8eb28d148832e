// The dialogs that add, correct and withdraw facts, and undo a change.

import { confirmChange } from "./dialog.js";
import { h } from "./dom.js";
import { sentence, textOf } from "./facts.js";
import { words } from "./format.js";
import { field, meta, select } from "./widgets.js";

const KINDS = [
  ["node", "Another entity"],
  ["literal", "A plain value"],
];

const input = (name, more) => h("input", { name, autocomplete: "off", ...more });
const reasonField = () => field("Reason (optional)", input("reason"));

function outcome(reply, done) {
  if (reply.applied === false) return "Sent for review.";
  return reply.noop ? "Nothing changed." : done;
}

export function addFact(space, entity) {
  confirmChange({
    title: `Add a fact about ${entity.name}`,
    verb: "Add",
    body: [
      field("Relation", input("p", { required: true, placeholder: "uses" })),
      field("Value", input("o", { required: true, placeholder: "Redis" })),
      field("The value is", select("kind", KINDS)),
    ],
    async act({ p, o, kind }) {
      const fact = { s: { iri: entity.iri }, p, o: kind === "literal" ? { value: o } : o };
      return outcome(await space.call("write", { facts: [fact] }), "Fact added.");
    },
  });
}

export function correctFact(space, fact) {
  const { kind, datatype } = fact.o;
  confirmChange({
    title: "Correct this fact",
    verb: "Correct",
    body: [
      h("p.muted", "The old value stays in the timeline."),
      field(
        `${fact.s.name} ${words(fact.p)}`,
        input("value", {
          required: true,
          value: textOf(fact.o),
          onfocus: (e) => e.target.select(),
        }),
      ),
      reasonField(),
    ],
    async act({ value, reason }) {
      const replacement = kind === "literal" ? { value, datatype } : value;
      const change = { target: fact.target, replacement, reason: reason || null };
      return outcome(await space.call("revise", change), "Fact corrected.");
    },
  });
}

export function withdrawFact(space, fact) {
  confirmChange({
    title: "Withdraw this fact",
    verb: "Withdraw",
    isDestructive: true,
    body: [
      h("p", { inert: true }, sentence(space, fact)),
      h("p.muted", "Agents stop recalling it. It stays in the timeline."),
      reasonField(),
    ],
    async act({ reason }) {
      const change = { target: fact.target, reason: reason || null };
      return outcome(await space.call("withdraw", change), "Fact withdrawn.");
    },
  });
}

/** A dry run comes first: it says what undoing would do, or what stands in its way. */
export async function undoEpisode(space, episode) {
  const { changes } = await space.call("undo", { episode, dryRun: true });
  const line = ({ kind, effect, text, id, notRestored }) =>
    h(
      "li",
      h("span.muted", `${kind} ${effect}`),
      h(
        "div",
        text ?? (id && h("code", id)),
        meta(notRestored && `not restored: ${notRestored.join(", ")}`),
      ),
    );
  confirmChange({
    title: "Undo this change",
    verb: "Undo",
    body: [
      h("ul.changes", changes.map(line)),
      h("p.muted", "A new episode reverses it. Both stay in the log."),
    ],
    act: async () => outcome(await space.call("undo", { episode }), "Change undone."),
  });
}
