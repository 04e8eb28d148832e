"""Reads what filing a proposal needs: refusals, the open proposal, and facts in conflict."""

from collections.abc import Sequence
from dataclasses import replace

from mindcairn.domain import conflicts
from mindcairn.domain.graph import Statement
from mindcairn.domain.layers import GLOBAL, Scope, is_mutable
from mindcairn.domain.proposals import Action, Proposal, claim_ids, refusal_key
from mindcairn.domain.records import Key
from mindcairn.domain.rules import proposing
from mindcairn.domain.rules.asserting import Assertion
from mindcairn.services.facts.loading import load_assertions
from mindcairn.services.reader import Reader


def load_with_opposites(reader: Reader, assertions: Sequence[Assertion]) -> None:
    load_assertions(reader, [*assertions, *_opposites(assertions)])


def opposing_keys(reader: Reader, action: Action) -> list[Key[Proposal]]:
    """Where proposals of the opposite would be. Needs `load_with_opposites`."""
    contrary = (Action(scope=action.scope, assertions=(e,)) for e in _opposites(action.assertions))
    return [Proposal.key_of(proposing.proposal_id(reader.graph, each)) for each in contrary]


def _opposites(assertions: Sequence[Assertion]) -> list[Assertion]:
    return [
        replace(each, predicate=negation)
        for each in assertions
        if (negation := conflicts.opposite_of(each.predicate))
    ]


def load_for_filing(reader: Reader, actions: Sequence[Action]) -> None:
    graph = reader.graph
    load_with_opposites(reader, [each for action in actions for each in action.assertions])
    reader.fetch(
        refusal_key(claim_id)
        for action in actions
        for each in action.assertions
        for claim_id in claim_ids(graph, each, action.scope or GLOBAL)
    )
    allowed = (proposing.unrefused(graph, action) for action in actions)
    reader.fetch(Proposal.key_of(proposing.proposal_id(graph, action)) for action in allowed)


def in_conflict(reader: Reader, claim: Assertion, scope: Scope) -> list[Statement]:
    rivals = conflicts.rivals(reader.graph, claim, reader.space.settings, scope)
    return rivals + conflicts.denials(reader.graph, claim, scope)


def with_targets(reader: Reader, action: Action) -> Action:
    """A new value for a predicate that has one at a time is offered as a revision of the old."""
    if action.tool != "write" or len(action.assertions) != 1:
        return action
    rivals = conflicts.rivals(
        reader.graph, action.assertions[0], reader.space.settings, action.scope
    )
    replaced = [rival.id for rival in rivals if is_mutable(rival.layers, action.scope)]
    return replace(action, targets=tuple(replaced[:1]))
