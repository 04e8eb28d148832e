"""Which of two values of a single-valued predicate is the later word on it."""

from collections.abc import Iterator
from dataclasses import replace

from mindcairn.domain.draft import Draft
from mindcairn.domain.facts import Fact
from mindcairn.domain.generations import earlier_generations
from mindcairn.domain.graph import Graph, Statement
from mindcairn.domain.instants import Interval, sortable
from mindcairn.domain.notes import Note
from mindcairn.domain.proposals import REPEATS, Proposal
from mindcairn.domain.records import Key, Pointer, Record

# When something was said, as text that sorts in order of time: a note's place, or an instant.
Moment = str


def repeat_key(said: Proposal | Fact) -> Key[Pointer]:
    """A fact's is the same in all of its generations."""
    return Key(REPEATS.partition, "".join(said.address) if isinstance(said, Fact) else said.id)


def record_repeat(draft: Draft, said: Proposal | Fact, moment: Moment) -> None:
    key = repeat_key(said)
    row = draft.get(key) or Pointer(partition=key.partition, sort=key.sort, target="")
    draft.put(replace(row, target=max(row.target, moment)))
    draft.check(said)


def keys_to_date(said: Proposal | Fact) -> Iterator[Key[Record]]:
    """What `supersedes` reads about a proposal, or about each twin of a fact."""
    yield repeat_key(said)
    yield from (Note.key_of(source.note) for source in said.sources if source.note)
    if isinstance(said, Fact):
        yield from earlier_generations(said)
        for source in said.sources:
            yield Key(REPEATS.partition, source.proposal)
            if source.note is None:
                yield Proposal.key_of(source.proposal)


def supersedes(graph: Graph, proposal: Proposal, rival: Statement) -> bool:
    """By when each began to hold, if both say; or else by when each was last said."""
    [claim] = proposal.action.assertions
    ours, theirs = claim.effective or Interval(None, None), rival.effective or Interval(None, None)
    if ours.end is not None and (theirs.end is None or theirs.end > ours.end):
        return False  # Nothing would be left to say what held afterwards.
    if ours.start is not None and theirs.start is not None and ours.start != theirs.start:
        return ours.start > theirs.start
    return _is_said_later(graph, proposal, rival)


def follows(graph: Graph, proposal: Proposal, fact: Statement) -> bool:
    """Whether it was said later, and either replaces the fact or gives it an end."""
    [claim] = proposal.action.assertions
    is_its_end = replace(claim, effective=fact.effective).found_in(graph) == fact
    is_later = _is_said_later(graph, proposal, fact)
    return is_later and (is_its_end or supersedes(graph, proposal, fact))


def notes_that_said(graph: Graph, fact: Fact) -> list[Key[Note]]:
    """Its sources, and the note that last repeated it. Needs `keys_to_date`."""
    repeats = (row for row in map(graph.get, keys_to_date(fact)) if isinstance(row, Pointer))
    ids = [*(each.note for each in fact.sources), *(r.target.rpartition("#")[2] for r in repeats)]
    return [Note.key_of(id_) for id_ in ids if id_]


def _is_said_later(graph: Graph, proposal: Proposal, fact: Statement) -> bool:
    return _last_said(graph, proposal) > max(_last_said(graph, twin) for twin in fact.twins)


def _last_said(graph: Graph, said: Proposal | Fact) -> Moment:
    moments = []
    for record in (said, *map(graph.get, keys_to_date(said))):
        match record:
            case Note():
                moments.append(record.place)
            case Pointer():
                moments.append(record.target)
            case Proposal() if any(item.note is None for item in record.evidence):
                moments.append(sortable(record.opened_at))
            case Fact():
                moments += (sortable(step.at) for step in record.changes if step.is_outright)
    arrived_at = said.recorded_at if isinstance(said, Fact) else said.opened_at
    return max(moments, default=sortable(arrived_at))
