"""Accepting runs the same rules as the call would have, on the space as it is now."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from mindcairn.domain import conflicts
from mindcairn.domain.assertions import Assertion, Revision
from mindcairn.domain.draft import Draft
from mindcairn.domain.facts import Source
from mindcairn.domain.layers import GLOBAL
from mindcairn.domain.proposals import Action
from mindcairn.domain.rules import fact_writes, revisions
from mindcairn.domain.rules.edits import subtract, upsert
from mindcairn.domain.screening import refuse_credentials, texts_of
from mindcairn.engine.lookup import live_fact
from mindcairn.engine.reader import Reader
from mindcairn.engine.transaction import Decide
from mindcairn.features.facts.place import plan_place
from mindcairn.features.facts.revise import load_revised
from mindcairn.features.facts.schemas import PlaceArguments, UnifyArguments
from mindcairn.features.facts.unify import plan_unify
from mindcairn.features.review.propose import load_with_opposites


@dataclass(frozen=True, slots=True)
class Applied:
    written: tuple[str, ...] = ()
    retired: tuple[str, ...] = ()


def plan_action(reader: Reader, action: Action, sources: list[Source]) -> Decide[Applied]:
    return _PLANS[action.tool](reader, action, sources)


def _write(reader: Reader, action: Action, sources: list[Source]) -> Decide[Applied]:
    texts = (text for assertion in action.assertions for text in texts_of(assertion))
    refuse_credentials(reader.space.settings, "facts", texts)
    load_with_opposites(reader, action.assertions)
    replaced = reader.statements(action.targets)

    def add(draft: Draft, claim: Assertion) -> str:
        against = _conflicts_left(reader, draft, action, claim)
        item = fact_writes.assert_fact(draft, claim, action.scope, sources=sources, against=against)
        return item.fact

    def put_in_place(draft: Draft, claim: Assertion) -> Applied:
        against = _conflicts_left(reader, draft, action, claim)
        upsert(draft, claim.subject, GLOBAL)  # It may bring labels and aliases.
        revision = Revision(
            target=replaced[0].id,
            replacement=claim.object,
            spike=claim.spike,
            replaces_effective=True,
            effective=claim.effective,
        )
        done = [
            revisions.revise(draft, old, revision, action.scope, sources, against)
            for old in replaced
        ]
        return Applied(_applied(done[0]).written, tuple(each.previous for each in done))

    def end_and_add(draft: Draft, claim: Assertion) -> Applied:
        written = add(draft, claim)
        for old in replaced:
            revisions.require_mutable(old, action.scope)
            subtract(draft, old, action.scope, reason=None, successor=written)
        return Applied((written,), tuple(old.id for old in replaced))

    if replaced:
        [claim] = action.assertions
        is_new_value = all(old.predicate == reader.graph.node(claim.predicate) for old in replaced)
        return lambda draft: (put_in_place if is_new_value else end_and_add)(draft, claim)
    return lambda draft: Applied(tuple(add(draft, claim) for claim in action.assertions))


def _revise(reader: Reader, action: Action, sources: list[Source]) -> Decide[Applied]:
    revision = action.revision
    if revision is None:
        raise ValueError("a proposal to revise has a revision")
    old = load_revised(reader, revision, action.scope)
    load_with_opposites(reader, action.assertions)

    def decide(draft: Draft) -> Applied:
        against = _conflicts_left(reader, draft, action, action.assertions[0])
        return _applied(revisions.revise(draft, old, revision, action.scope, sources, against))

    return decide


def _conflicts_left(reader: Reader, draft: Draft, action: Action, claim: Assertion) -> list[str]:
    """The facts that a claim is to be marked as contradicting."""
    subject = reader.graph.node(claim.subject)
    if subject and subject.rev:
        draft.hold(subject)  # A rival that lands meanwhile must be seen.
    against = conflicts.against(draft, claim, reader.space.settings, action.scope)
    return [fact.id for fact in against if fact.id not in action.targets]


def _withdraw(reader: Reader, action: Action, _: list[Source]) -> Decide[Applied]:
    refuse_credentials(reader.space.settings, "reason", [action.reason])
    reader.load_facts(action.targets)
    facts = [live_fact(reader, fact_id, action.scope) for fact_id in action.targets]
    return lambda draft: Applied(
        (), revisions.withdraw(draft, facts, action.scope, action.reason).facts
    )


def _place(reader: Reader, action: Action, _: list[Source]) -> Decide[Applied]:
    arguments = PlaceArguments.model_validate_json(action.arguments or "")
    return _moving_nothing(plan_place(reader, arguments, action.scope))


def _unify(reader: Reader, action: Action, _: list[Source]) -> Decide[Applied]:
    arguments = UnifyArguments.model_validate_json(action.arguments or "")
    return _moving_nothing(plan_unify(reader, arguments))


def _moving_nothing(change: Decide[object]) -> Decide[Applied]:
    """For a change that neither writes nor retires a fact."""

    def decide(draft: Draft) -> Applied:
        change(draft)
        return Applied()

    return decide


def _applied(revised: revisions.Revised) -> Applied:
    new = revised.replacement
    return Applied((new.fact,), (revised.previous,)) if new else Applied((revised.previous,))


_PLANS: Mapping[str, Callable[[Reader, Action, list[Source]], Decide[Applied]]] = {
    "write": _write,
    "revise": _revise,
    "withdraw": _withdraw,
    "place": _place,
    "unify": _unify,
}
