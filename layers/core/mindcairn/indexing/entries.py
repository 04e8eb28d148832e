"""Reads records as the index should hold them: for the indexer, and for reads that overlay it."""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import islice

from mindcairn.domain import indexing, note_indexing
from mindcairn.domain.documents import DocumentKind
from mindcairn.domain.entities import Entity
from mindcairn.domain.extraction.claims import Claim
from mindcairn.domain.facts import Fact
from mindcairn.domain.graph import Statement
from mindcairn.domain.indexing import EARLIER_TURNS, IndexEntry
from mindcairn.domain.notes import Note
from mindcairn.domain.outbox import directory
from mindcairn.domain.proposals import Proposal, ProposalStatus
from mindcairn.domain.record_types import TRACKED_TYPES, ids_of, split_ref
from mindcairn.domain.records import Key, Record, Tracked
from mindcairn.domain.spaces import Settings
from mindcairn.domain.stated_values import is_own_statement, stated_values
from mindcairn.domain.trails import Trail
from mindcairn.engine.concurrency import parallel_map
from mindcairn.engine.ports import read_all
from mindcairn.engine.reader import Reader, fact_keys

logger = logging.getLogger(__name__)

_INDEXED_TYPES = frozenset(DocumentKind)
_TURNS_BETWEEN = 200  # How far apart, in all, one batch's turns may be and still be linked.


def record_key(ref: str) -> Key[Tracked]:
    type_, id_ = split_ref(ref)
    return TRACKED_TYPES[type_].key_of(id_)


def keys_to_read(ref: str) -> list[Key[Record]]:
    type_, id_ = split_ref(ref)
    return fact_keys(id_) if type_ == Fact.TYPE else [record_key(ref)]


def entries_of(reader: Reader, refs: Sequence[str]) -> dict[str, list[IndexEntry]]:
    """The entries of each record of an indexed type. One that search must not find has none."""
    refs = [ref for ref in refs if split_ref(ref)[0] in _INDEXED_TYPES]
    reader.fetch(key for ref in refs for key in keys_to_read(ref))
    fact_ids = ids_of(Fact, refs)
    gone = (id_ for id_ in fact_ids if reader.graph.fact(id_) is None)
    reader.fetch(key for id_ in gone for key in fact_keys(id_, retired=True))
    reader.load_facts(fact_ids)
    notes = reader.get_all([*map(Note.key_of, ids_of(Note, refs))])
    earlier = _earlier_turns(reader, notes)
    answers = filter(note_indexing.may_be_answer, notes)
    questions = (id_ for note in answers for id_ in earlier.get(note.id, ())[:1])
    sources = (_sole_ground(reader.graph.fact(id_)) for id_ in fact_ids)
    reader.fetch(map(Note.key_of, (*questions, *filter(None, sources))))
    return {ref: _entries(reader, ref, earlier) for ref in refs}


def _entries(reader: Reader, ref: str, earlier: Mapping[str, list[str]]) -> list[IndexEntry]:
    type_, id_ = split_ref(ref)
    match reader.graph.fact(id_) if type_ == Fact.TYPE else reader.get(record_key(ref)):
        case Fact(retired_at=None) as fact:
            statement = reader.graph.statement(fact.id)
            return [_fact_entry(reader, statement, fact)] if statement else []
        case Fact() as fact:
            return indexing.retired_fact_entries(fact)
        case Entity(redirect=None) as entity:
            return [indexing.entity_entry(entity)]
        case Note(forgotten_at=None) as note:
            return _note_entries(reader, note, earlier.get(note.id))
        case Proposal(standing=ProposalStatus.REJECTED) as proposal if proposal.action.assertions:
            return [indexing.rejection_entry(proposal)]
        case Trail() as trail:
            return [indexing.trail_entry(trail)]
    return []


def _sole_ground(fact: Fact | None) -> str | None:
    """The note that last stated a current fact, unless a key has vouched for the fact too."""
    return fact.sources[-1].note if fact and not fact.retired_at and fact.rests_on_notes else None


def _fact_entry(reader: Reader, statement: Statement, fact: Fact) -> IndexEntry:
    """What someone said of themselves is outdated by their later words, as a fact or as a note."""
    settings, note_id = reader.space.settings, _sole_ground(fact)
    note = reader.get(Note.key_of(note_id)) if note_id else None
    if note is None:
        return indexing.fact_entry(statement, fact.id, None, ())
    own = (each for each in _claims(settings, note) if is_own_statement(note, each, statement))
    values = [value for each in own for value in stated_values(note, each, settings, reader.hasher)]
    return indexing.fact_entry(statement, fact.id, note, values)


def _note_entries(reader: Reader, note: Note, earlier: Sequence[str] | None) -> list[IndexEntry]:
    settings, question = reader.space.settings, ""
    if earlier and note_indexing.may_be_answer(note):
        question = note_indexing.question_before(note, reader.get(Note.key_of(earlier[0])))
    return note_indexing.note_entries(
        note,
        earlier=earlier,
        question=question,
        claims=_claims(settings, note),
        settings=settings,
        hasher=reader.hasher,
    )


def _claims(settings: Settings, note: Note) -> list[Claim]:
    if not note_indexing.may_state_values(note):
        return []
    # The rules are slow to import, and a search needs them only for notes that are pending.
    from mindcairn.engine.rule_extractor import extract_by_rules

    try:
        return extract_by_rules(settings, note.utterance)
    except Exception as error:  # One odd note must not stop its space's indexing and searches.
        logger.warning("The rules failed on a note", extra={"reason": type(error).__name__})
        return []


def _earlier_turns(reader: Reader, notes: Sequence[Note]) -> dict[str, list[str]]:
    """For each turn of a conversation, the ids of those just before it, nearest first."""
    conversations: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for note in notes:
        if conversation := note.topic("conversation"):
            conversations[conversation][note.place] = note.id

    def link(conversation: str) -> dict[str, list[str]]:
        turns = conversations[conversation]
        first, step = min(turns), len(turns) + EARLIER_TURNS
        range_ = directory(conversation, descending=True)
        rows = read_all(reader.app.store, reader.owner, range_, after=max(turns), step=step)
        before_first = 0
        for row in islice(rows, step + _TURNS_BETWEEN):
            turns[row.sort] = split_ref(row.target)[1]
            before_first += row.sort < first
            if before_first == EARLIER_TURNS:
                break
        ids = [turns[place] for place in sorted(turns, reverse=True)]
        return {id_: ids[at + 1 : at + 1 + EARLIER_TURNS] for at, id_ in enumerate(ids)}

    return {
        id_: ids for links in parallel_map(link, list(conversations)) for id_, ids in links.items()
    }
