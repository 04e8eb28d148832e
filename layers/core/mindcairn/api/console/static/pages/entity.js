// One entity: its names, its facts with their sources, and how they have changed.

import { addFact, correctFact, withdrawFact } from "../corrections.js";
import { fill, h } from "../dom.js";
import { noteLink, sentence, typeBadge, typesOf } from "../facts.js";
import { period } from "../format.js";
import { go, link } from "../routes.js";
import { timeline } from "../timeline.js";
import {
  badge,
  button,
  empty,
  field,
  form,
  header,
  later,
  meta,
  paged,
  section,
} from "../widgets.js";

const PAGE = 25;

export async function entityPage(space, { id, held, known }) {
  // A day means its start to the API, but "known on" a day should take in what that day brought.
  const asOf = { effectiveAt: held, knownAt: known && `${known}T23:59:59.999Z` };
  const lookUp = async (cursor) => {
    const asked = { iris: [id], ...asOf, limit: PAGE, cursor, detail: "detailed" };
    return (await space.call("recall", asked)).lookups[0];
  };
  const first = await lookUp();
  if (!first.found) return unknown(space, id);

  const { node } = first;
  const isAsOf = held || known;
  const load = async (cursor) => {
    const { facts, nextCursor } = cursor ? await lookUp(cursor) : first;
    return { rows: facts.map((fact) => factRow(space, fact, node)), nextCursor };
  };
  const none = isAsOf
    ? empty("audit", "No facts at that time", "Try another date, or clear both.")
    : empty("graph", "No current facts", "Any that it once had are in the timeline.");
  return h(
    "div.page",
    header(
      node.name,
      identity(node),
      h("a.button", { href: link(space.id, "graph", { from: node.iri }) }, "Show in the graph"),
      space.may("proposer") && button("Add a fact", () => addFact(space, node), "primary"),
    ),
    section("Facts", asOfForm(space, { id, held, known }), await paged(load, none)),
    section("Timeline", h("span.muted", "Newest first"), later(history(space, node))),
  );
}

function unknown(space, id) {
  const search = h("a.button", { href: link(space.id, "search", { q: id }) }, "Search for it");
  return h("div.page", empty("graph", "No such entity", `Nothing here is called ${id}.`, search));
}

function identity(node) {
  const aliases = node.aliases?.map((alias) => badge(alias, "outline"));
  return h("span.row", typesOf(node).map(typeBadge), aliases && ["Also known as", aliases]);
}

function asOfForm(space, { id, held, known }) {
  const date = (name, value) => h("input", { type: "date", name, value });
  return form(
    (values) => go(link(space.id, "entity", { id, ...values })),
    h(
      "div.toolbar.compact",
      field("Held on", date("held", held)),
      field("Known on", date("known", known)),
      h("button", "Apply"),
      (held || known) && h("a.button.quiet", { href: link(space.id, "entity", { id }) }, "Clear"),
    ),
  );
}

function factRow(space, fact, node) {
  const source = ({ quote, note }) =>
    quote && h("blockquote", h("q", quote), " ", note && noteLink(space, note));
  return h(
    "li.split",
    h(
      "div.lines",
      h("p.lead", sentence(space, fact, node.iri)),
      meta(
        fact.contradicts && badge("disputes another value", "warn"),
        !fact.current && badge("since retired", "warn"),
        fact.effective && `held ${period(fact.effective)}`,
        fact.spike,
        fact.scope.map((layer) => h("code", layer)),
      ),
      fact.sources?.map(source),
    ),
    fact.mutable &&
      space.may("proposer") &&
      h(
        "div.actions",
        button("Correct", () => correctFact(space, fact), "quiet"),
        button("Withdraw", () => withdrawFact(space, fact), "quiet"),
      ),
  );
}

/** More facts may stretch the scales, so each page draws the whole timeline again. */
async function history(space, node) {
  const facts = [];
  const chart = h("div");
  let cursor;
  const grow = async () => {
    const page = await space.call("recall", { history: node.iri, limit: PAGE, cursor });
    facts.push(...page.facts);
    fill(chart, timeline(space, facts, node.iri));
    cursor = page.nextCursor;
    more.hidden = !cursor;
  };
  const more = button("Show more", grow, "more");
  await grow();
  return h("div.card", chart, more);
}
