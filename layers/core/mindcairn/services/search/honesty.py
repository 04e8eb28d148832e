"""What speaks against the results: facts that conflict with them, and claims found false."""

from collections.abc import Mapping, Sequence

from mindcairn.domain import conflicts
from mindcairn.domain.documents import Hit, TermCounts
from mindcairn.domain.graph import Statement
from mindcairn.domain.proposals import Proposal, Standing
from mindcairn.domain.ranking.keywords import KeywordScorer
from mindcairn.domain.ranking.pool import Pool
from mindcairn.domain.ranking.query import Query
from mindcairn.domain.record_types import ids_of
from mindcairn.domain.rules.asserting import Assertion
from mindcairn.services.facts.loading import load_assertions
from mindcairn.services.nomination import Nominees
from mindcairn.services.search.results import Result
from mindcairn.services.search.sources import Source

_BEARING_COVERAGE = 0.5
_BEARING_COSINE = 0.5
_REJECTIONS_SHOWN = 5


def mark_conflicts(results: Sequence[Result], pool: Pool, source_of: Mapping[str, Source]) -> None:
    """A rival has the same subject and much the same words, so it is among the candidates."""
    facts = [(result, result.record) for result in results if isinstance(result.record, Statement)]
    suspects: dict[str, list[str]] = {}
    for result, fact in facts:
        is_single = conflicts.is_single_valued(fact.predicate, result.source.reader.space.settings)
        nominated = (
            each.record_id for each in pool if each.is_fact and source_of[each.id] is result.source
        )
        disputing = (
            each.record_id for each in pool if fact.id in each.document.hints.get("contradicts", ())
        )
        suspects[fact.id] = [
            *fact.fact.contradicts,
            *disputing,
            *(id_ for id_ in nominated if conflicts.may_rival(fact, id_, is_single=is_single)),
        ]
    for source in {result.source for result, _ in facts}:
        source.reader.load_facts(
            id_ for r, fact in facts if r.source is source for id_ in suspects[fact.id]
        )
    for result, fact in facts:
        reader, scope = result.source.reader, result.source.sieve.scope
        others = (
            each for each in reader.graph.statements(suspects[fact.id]) if each.is_live(scope)
        )
        result.rivals = [e for e in others if conflicts.conflict(fact, e, reader.space.settings)]


def rejections(
    sources: Sequence[Source], nominees: Sequence[Nominees], query: Query, counts: TermCounts
) -> list[tuple[str, Proposal]]:
    """Rejected claims that bear on the query, each with its space."""
    scorer = KeywordScorer(query, counts)

    def bears(hit: Hit) -> bool:
        match, body = scorer.match(hit.document), hit.document.fields["body"]
        is_about = match.has_identifier or match.coverage >= _BEARING_COVERAGE
        is_of_another = bool(query.speakers) and not any(s.issubset(body) for s in query.speakers)
        return (is_about or (hit.cosine or 0) >= _BEARING_COSINE) and not is_of_another

    found = []
    for source, each in zip(sources, nominees, strict=True):
        refs = {
            hit.document.id: None for hits in each.asides.values() for hit in hits if bears(hit)
        }
        found += [(source.space, p) for p in _still_false(source, ids_of(Proposal, refs))]
    return found[:_REJECTIONS_SHOWN]


def _still_false(source: Source, proposal_ids: Sequence[str]) -> list[Proposal]:
    """Someone who has since written the claim as a fact has overruled its rejection."""
    reader = source.reader
    stored = reader.get_all([Proposal.key_of(id_) for id_ in proposal_ids])
    rejected = [each for each in stored if each.standing is Standing.REJECTED]
    load_assertions(reader, [claim for each in rejected for claim in each.action.assertions])

    def is_fact(claim: Assertion) -> bool:
        fact = claim.found_in(reader.graph)
        return fact is not None and fact.is_visible(source.sieve.scope)

    return [each for each in rejected if not all(map(is_fact, each.action.assertions))]
