"""Accepting runs the same rules as the call would have, on the space as it is now."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from mindcairn.domain.draft import Draft
from mindcairn.domain.errors import PreconditionFailed
from mindcairn.domain.facts import Source
from mindcairn.domain.proposals import Action
from mindcairn.domain.rules import asserting, revising
from mindcairn.domain.rules.revising import Revision
from mindcairn.services.facts.place import plan_place
from mindcairn.services.facts.revise import plan_revise
from mindcairn.services.facts.targets import live_fact
from mindcairn.services.facts.unify import plan_unify
from mindcairn.services.mutation import Decide
from mindcairn.services.reader import Reader
from mindcairn.services.review.filing import in_conflict, load_with_opposites
from mindcairn.services.screening import refuse_credentials, texts_of
from mindcairn.shapes.mutations import PlaceArguments, UnifyArguments


@dataclass(frozen=True, slots=True)
class Applied:
    written: tuple[str, ...] = ()
    retired: tuple[str, ...] = ()


def plan_action(reader: Reader, action: Action, sources: list[Source]) -> Decide[Applied]:
    return _PLANS[action.tool](reader, action, sources)


def _write(reader: Reader, action: Action, sources: list[Source]) -> Decide[Applied]:
    scope = action.scope
    texts = (text for each in action.assertions for text in texts_of(each))
    refuse_credentials(reader.space.settings, "facts", texts)
    load_with_opposites(reader, action.assertions)
    against = [[fact.id for fact in in_conflict(reader, each, scope)] for each in action.assertions]
    replaced = [each for each in reader.statements(action.targets) if each.is_live(scope)]
    if action.targets and not replaced and any(against):
        raise PreconditionFailed(
            "The value that this would replace has changed since it was proposed. "
            "Dismiss it, or accept it with keepBoth."
        )

    def decide(draft: Draft) -> Applied:
        if replaced:
            [old], [new] = replaced, action.assertions
            revision = Revision(
                target=old.id,
                replacement=new.object,
                spike=new.spike,
                replaces_effective=True,
                effective=new.effective,
            )
            return _applied(revising.revise(draft, old, revision, scope, sources))
        items = [
            asserting.assert_fact(draft, each, scope, sources=sources, against=rivals)
            for each, rivals in zip(action.assertions, against, strict=True)
        ]
        return Applied(tuple(item.fact for item in items))

    return decide


def _revise(reader: Reader, action: Action, sources: list[Source]) -> Decide[Applied]:
    if action.revision is None:
        raise ValueError("a proposal to revise has a revision")
    revise = plan_revise(reader, action.revision, action.scope, sources)
    return lambda draft: _applied(revise(draft))


def _withdraw(reader: Reader, action: Action, _: list[Source]) -> Decide[Applied]:
    refuse_credentials(reader.space.settings, "reason", [action.reason])
    reader.load_facts(action.targets)
    facts = [live_fact(reader, fact_id, action.scope) for fact_id in action.targets]
    return lambda draft: Applied(
        (), revising.withdraw(draft, facts, action.scope, action.reason).facts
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


def _applied(revised: revising.Revised) -> Applied:
    new = revised.replacement
    return Applied((new.fact,), (revised.previous,)) if new else Applied((revised.previous,))


_PLANS: Mapping[str, Callable[[Reader, Action, list[Source]], Decide[Applied]]] = {
    "write": _write,
    "revise": _revise,
    "withdraw": _withdraw,
    "place": _place,
    "unify": _unify,
}
