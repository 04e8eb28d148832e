// The review inbox: a list of proposals, and the chosen one beside it.

import { fill, h, set, shortcuts } from "../dom.js";
import { number } from "../format.js";
import { headline, proposalDetails } from "../proposal.js";
import { link, reload } from "../routes.js";
import {
  badge,
  button,
  empty,
  field,
  header,
  meta,
  needsRole,
  notice,
  problem,
  toast,
} from "../widgets.js";

const PAGE = 50;
const STATUSES = {
  open: "Open",
  accepted: "Accepted",
  rejected: "Rejected",
  dismissed: "Dismissed",
};
const DECISIONS = [
  { decision: "accept", key: "a", label: "Accept", kind: "primary", hint: "It is true" },
  { decision: "reject", key: "r", label: "Reject", kind: "plain", hint: "It is false" },
  { decision: "dismiss", key: "d", label: "Dismiss", kind: "plain", hint: "Not worth keeping" },
];

export async function reviewPage(space, { status = "open" }) {
  const inbox = new Inbox(space, status);
  await inbox.loadMore();
  const tab = ([name, title]) => {
    const href = link(space.id, "review", { status: name });
    return h("a", { href, "aria-current": name === status && "page" }, title);
  };
  return h(
    "div.page.wide",
    { onkeydown: shortcuts(inbox.keys) },
    header(
      "Review",
      "Nothing here is a fact until it is accepted.",
      inbox.undoButton,
      h("nav.tabs", { "aria-label": "Status" }, Object.entries(STATUSES).map(tab)),
    ),
    !space.may("reviewer") && notice("warn", needsRole(space, "reviewer", "Deciding")),
    inbox.element,
  );
}

class Inbox {
  #proposals = [];
  #chosen;
  #cursor;
  #isDeciding = false;
  #list = h("ul.rows", { role: "listbox", "aria-label": "Proposals", tabindex: 0 });
  #tally = h("span");
  #more = button("Show more", () => this.loadMore(), "more");
  #detail = h("article.card.proposal", { "aria-label": "Proposal" });
  #controls;
  #lastEpisode;
  undoButton = set(
    button(["Undo", h("kbd", "U")], () => this.#undo(), "quiet"),
    { hidden: true, "aria-label": "Undo", "aria-keyshortcuts": "u" },
  );

  constructor(space, status) {
    this.space = space;
    this.status = status;
    this.mayDecide = status === "open" && space.may("reviewer");
    const hint = h("span", h("kbd", "J"), " ", h("kbd", "K"), " to move");
    const queue = h(
      "div.card.queue",
      h("div.queue-header", this.#tally, hint),
      this.#list,
      this.#more,
    );
    this.element = h("div", h("div.inbox", queue, this.#detail));
    set(this.#list, {
      "data-focus": true,
      onkeydown: shortcuts({ ArrowDown: this.keys.j, ArrowUp: this.keys.k }),
    });
  }

  get keys() {
    // A key held down must not decide proposals that nobody has seen.
    const deciding = DECISIONS.map(({ key, decision }) => [
      key,
      (event) => event.repeat || this.#decide(decision),
    ]);
    return {
      j: () => this.#move(1),
      k: () => this.#move(-1),
      u: () => this.undoButton.click(),
      ...(this.mayDecide && Object.fromEntries(deciding)),
    };
  }

  async loadMore() {
    do {
      const asked = { status: this.status, limit: PAGE, cursor: this.#cursor };
      const { proposals, nextCursor } = await this.space.call("proposals", asked);
      this.#proposals.push(...proposals);
      this.#cursor = nextCursor;
    } while (this.#cursor && !this.#proposals.length);
    this.#choose(this.#chosen ?? this.#proposals[0]);
  }

  #move(step) {
    const next = this.#proposals[this.#proposals.indexOf(this.#chosen) + step];
    if (!next) return;
    this.#list.focus({ preventScroll: true });
    this.#choose(next);
  }

  #choose(proposal) {
    if (!proposal) return this.#showEmpty();
    const isNew = proposal !== this.#chosen;
    this.#chosen = proposal;
    this.#drawList();
    if (!isNew) return;
    const { element, keepBoth } = proposalDetails(this.space, proposal, this.mayDecide);
    const reason = h("input", { autocomplete: "off" });
    const failure = h("div.failure");
    this.#controls = { reason, keepBoth, failure };
    const decide = ({ decision, key, label, kind, hint }) => {
      // The second click of a double click would land on the next proposal's button.
      const onclick = (event) => event.detail > 1 || this.#decide(decision);
      const names = { title: hint, "aria-label": label, "aria-keyshortcuts": key };
      return h(`button.${kind}`, { onclick, ...names }, label, h("kbd", key.toUpperCase()));
    };
    const footer = h(
      "footer",
      h("div.toolbar", field("Reason (optional)", reason), DECISIONS.map(decide)),
      failure,
    );
    fill(this.#detail, element, this.mayDecide && footer);
  }

  #drawList() {
    const option = (proposal, index) =>
      h(
        "li.lines",
        {
          id: `proposal-${index}`,
          role: "option",
          "aria-selected": String(proposal === this.#chosen),
          onclick: () => this.#choose(proposal),
        },
        h("p", headline(proposal)),
        meta(
          `${Math.round(100 * proposal.confidence)}% sure`,
          proposal.conflicts.length > 0 && badge("conflict", "warn"),
        ),
      );
    fill(this.#list, this.#proposals.map(option));
    fill(this.#tally, `${number(this.#proposals.length)}${this.#cursor ? "+" : ""} ${this.status}`);
    this.#more.hidden = !this.#cursor;
    const current = this.#list.querySelector("[aria-selected=true]");
    set(this.#list, { "aria-activedescendant": current.id });
    current.scrollIntoView({ block: "nearest" });
  }

  #showEmpty() {
    this.#chosen = undefined;
    this.element.closest(".page")?.focus(); // Or the keys would go with the list.
    fill(
      this.element,
      this.status === "open"
        ? empty(
            "done",
            "Nothing to review",
            "Facts found in notes, and changes that need approval, wait here.",
          )
        : empty(
            "review",
            `Nothing ${this.status} yet`,
            "Decisions are kept here, with who made them.",
          ),
    );
  }

  async #decide(decision) {
    const proposal = this.#chosen;
    if (this.#isDeciding || !proposal) return;
    const { reason, keepBoth, failure } = this.#controls;
    const asked = { id: proposal.id, decision, reason: reason.value.trim() || null };
    if (decision === "accept" && keepBoth.checked) asked.keepBoth = true;
    this.#isDeciding = true;
    try {
      const [outcome] = (await this.space.call("review", { decisions: [asked] })).decisions;
      this.#lastEpisode = outcome.episode.iri;
      this.undoButton.hidden = false;
      toast([h("strong", `${STATUSES[outcome.status]}: `), headline(proposal)]);
      await this.#remove(proposal);
    } catch (error) {
      if (failure.isConnected) fill(failure, problem(error));
      else toast(problem(error));
    } finally {
      this.#isDeciding = false;
    }
  }

  async #undo() {
    if (!this.#lastEpisode || this.#isDeciding) return;
    await this.space.call("undo", { episode: this.#lastEpisode });
    toast("Decision undone.");
    reload();
  }

  async #remove(proposal) {
    const index = this.#proposals.indexOf(proposal);
    this.#proposals.splice(index, 1);
    this.#list.focus({ preventScroll: true });
    if (!this.#proposals.length && this.#cursor) {
      this.#chosen = undefined;
      return this.loadMore();
    }
    const next = this.#proposals[index] ?? this.#proposals.at(-1);
    this.#choose(this.#chosen === proposal ? next : this.#chosen);
  }
}
