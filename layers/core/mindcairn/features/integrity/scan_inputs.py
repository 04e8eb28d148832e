"""Reads what the chosen rules need around some records, and runs those rules."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial

from mindcairn.domain import facts
from mindcairn.domain.conflicts import is_single_valued, opposite_of
from mindcairn.domain.entities import Entity
from mindcairn.domain.extraction.model_claims import assertion_of
from mindcairn.domain.facts import Fact
from mindcairn.domain.findings import Finding
from mindcairn.domain.generations import earlier_generations
from mindcairn.domain.graph import Statement
from mindcairn.domain.notes import ExtractionRecord, Note
from mindcairn.domain.proposals import Action, Proposal
from mindcairn.domain.record_types import ids_of
from mindcairn.domain.records import Pointer, Record
from mindcairn.domain.scan import loose_ends
from mindcairn.domain.scan.contradictions import may_conflict
from mindcairn.domain.scan.inputs import ScanInput
from mindcairn.domain.scan.rules import RULES
from mindcairn.engine.concurrency import parallel_map
from mindcairn.engine.directory import small_partition
from mindcairn.engine.fact_loading import load_more_siblings, load_siblings
from mindcairn.engine.lookup import entities_at
from mindcairn.engine.reader import Reader
from mindcairn.engine.rule_extractor import extract_by_rules
from mindcairn.engine.traversal import current_ranges, walk
from mindcairn.features.review.propose import load_for_proposing

_FEW_FACTS = 200
_POINTERS_READ = 1000

Found = list[tuple[str, Finding]]


def load_input(space: Reader, refs: Sequence[str]) -> tuple[Reader, ScanInput]:
    """With a reader of its own, so that a long scan holds only one step's records."""
    reader = space.fresh()
    records = list(reader.by_ref(refs).values())
    reader.load_facts(ids_of(Fact, refs))
    settings, now = reader.space.settings, reader.app.clock()
    return reader, ScanInput(reader.graph, settings, now, records, extract_by_rules)


def run_rules(reader: Reader, inputs: ScanInput, names: Sequence[str]) -> Found:
    if reader.space.erasures:  # What they hide is still stored, and its pointers would look stray.
        names = [name for name in names if not RULES[name].is_about_storage]
    found = _run(reader, inputs, names)
    # Reads are no snapshot, so a commit between two of them can look like a fault. It does so once.
    suspects = {name for name, _ in found if RULES[name].is_about_storage}
    if suspects:
        refs = [record.ref for record in inputs.records]
        confirmed = set(_run(*load_input(reader, refs), sorted(suspects)))
        return [each for each in found if each[0] not in suspects or each in confirmed]
    return found


def _run(reader: Reader, inputs: ScanInput, names: Sequence[str]) -> Found:
    found: Found = []
    for name in names:
        if load := _LOADERS.get(name):
            load(reader, inputs)
        found += dict.fromkeys((name, finding) for finding in RULES[name].find(inputs))
    return found


def _pointers(reader: Reader, inputs: ScanInput) -> None:
    reader.fetch(pointer.key for fact in inputs.of(Fact) for pointer in fact.companions())
    entities = [entity for entity in inputs.of(Entity) if entity.touches]
    for records in parallel_map(partial(_kept_with, reader), entities):
        inputs.pointers.extend(record for record in records if isinstance(record, Pointer))
    reader.fetch(key for pointer in inputs.pointers for key in Fact.keys_of(pointer.target))


def _kept_with(reader: Reader, entity: Entity) -> Sequence[Record]:
    """Its pointers; and if it has few facts those too, which spares a query for their rivals."""
    if (stored := small_partition(reader, entity)) is None:
        ranges = [facts.incoming(entity.id), facts.retired(entity.id)]
        slices = parallel_map(partial(reader.query, limit=_POINTERS_READ), ranges)
        return [pointer for found in slices for pointer in found.records]
    predicates = {record.address.predicate for record in stored if isinstance(record, Fact)}
    reader.ranges_read.update(facts.outgoing(entity.id, id_) for id_ in predicates)
    return stored


def _aliases(reader: Reader, inputs: ScanInput) -> None:
    entities = inputs.of(Entity)
    reader.entities(id_ for e in entities for id_ in (e.id, *(alias.id for alias in e.aliases)))


def _rivals(reader: Reader, inputs: ScanInput) -> None:
    suspects = [fact for fact in inputs.current if may_conflict(inputs, fact)]
    negations = [(fact, node) for fact in suspects if (node := opposite_of(fact.predicate))]
    opposites = entities_at(reader, (node.iri for _, node in negations))
    denied = [(fact, p) for (fact, _), p in zip(negations, opposites, strict=True) if p]
    single = [fact for fact in suspects if is_single_valued(fact.predicate, inputs.settings)]
    pairs = {(fact.subject, predicate) for fact, predicate in denied}
    pairs |= {(fact.subject, fact.predicate) for fact in single}
    # By key too, since a subject may have more values than are read as siblings.
    reader.fetch(
        address.key
        for fact, predicate in denied
        for period in {fact.effective, None}
        for address in reader.graph.addresses(fact.subject, predicate, fact.object, period)
    )
    load_siblings(reader, pairs)
    load_more_siblings(reader, pairs)
    reader.fetch(Fact.key_of(id_) for f in suspects for t in f.twins for id_ in t.contradicts)
    _load_evidence(reader, reader.statements(_facts_read(reader)))


def _facts_read(reader: Reader) -> list[str]:
    return [record.id for record in reader.records.values() if isinstance(record, Fact)]


def _load_evidence(reader: Reader, statements: Iterable[Statement]) -> None:
    sourced = [twin for fact in statements for twin in fact.twins if twin.sources]
    notes = [Note.key_of(source.note) for twin in sourced for source in twin.sources if source.note]
    reader.fetch([*notes, *(key for twin in sourced for key in earlier_generations(twin))])


def _decisions(reader: Reader, inputs: ScanInput) -> None:
    noted = inputs.noted_decisions
    load_for_proposing(
        reader, [Action(scope=n.scope, assertions=(assertion_of(c),)) for n, c in noted]
    )
    extraction_records = reader.get_all([ExtractionRecord.key_of(note.id) for note, _ in noted])
    reader.fetch(
        Proposal.key_of(id_) for extracted in extraction_records for id_ in extracted.proposals
    )


def _load_around(reader: Reader, inputs: ScanInput, entities: Iterable[Entity]) -> None:
    def load(entity: Entity) -> None:
        page = walk(reader, current_ranges(entity), lambda f: f.is_current, limit=_FEW_FACTS)
        if page.next_cursor is None:
            inputs.around[entity.id] = page.items

    parallel_map(load, [entity for entity in entities if entity.id not in inputs.around])


def _deciders(reader: Reader, inputs: ScanInput) -> None:
    subjects = {fact.subject for fact in loose_ends.old_decisions(inputs)}
    _load_around(reader, inputs, [*loose_ends.labelled(inputs, "Decision"), *subjects])


_LOADERS: Mapping[str, Callable[[Reader, ScanInput], None]] = {
    "brokenPointer": _pointers,
    "brokenRedirect": _aliases,
    "contradiction": _rivals,
    "forgottenEvidence": lambda r, inputs: _load_evidence(r, inputs.current),
    "drift": _decisions,
    "orphanReference": lambda r, inputs: _load_around(
        r, inputs, loose_ends.withdrawn_subjects(inputs)
    ),
    "orphanTask": lambda r, inputs: _load_around(r, inputs, loose_ends.labelled(inputs, "Task")),
    "deadDecision": _deciders,
}
