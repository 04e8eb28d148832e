"""Which statements replace which, as far as their index documents tell."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import filterfalse

from mindcairn.domain.documents import Document, Hints, StatedValue
from mindcairn.domain.instants import MONTHS, WEEKDAYS
from mindcairn.domain.ranking.pool import Candidate, Passage, Pool
from mindcairn.domain.text import is_stop_term, terms

MARGIN = 0.01
"""By how much a successor's score passes that of what it replaces."""

_COMPARED = 10
_LEAST_SCORE_SHARE = 0.55
_LEAST_WORD_SHARE = 0.3
_LEAST_RELEVANCE_SHARE = 0.45
_LEAST_LIKELIHOOD = 0.6
_OUTRIGHT = frozenset(terms("correction update edit erratum"))
_CORRECTING = _OUTRIGHT.union(
    terms("actually sorry oops no not wait scratch make meant wrong now instead moved changed")
)
_CALENDAR_WORDS = [frozenset(terms(" ".join(names))) - {"may"} for names in (WEEKDAYS, MONTHS)]


def overtakings(ranked: Sequence[Candidate]) -> Iterator[tuple[Candidate, float]]:
    """Of two good answers by one speaker, the later goes first if it tells of a change.

    That is a guess, so it only orders the best few among themselves, and marks nothing.
    """
    best = [each for each in ranked[:_COMPARED] if not each.is_fact and each.score > 0]
    by_time = sorted(best, key=lambda each: each.hints.moment)
    for place, later in enumerate(best):
        if earlier := next((each for each in best[:place] if _may_replace(later, each)), None):
            yield later, earlier.score - later.score + MARGIN * (1 + by_time.index(later))


def _may_replace(later: Candidate, earlier: Candidate) -> bool:
    changes = [each for each in later.passages if each.document.hints.is_change]
    if not changes or not _follows(later.hints, earlier.hints):
        return False
    shared = sum(v for t, v in earlier.values.items() if any(t in p.match.values for p in changes))
    has_its_words = shared > _LEAST_WORD_SHARE * sum(earlier.values.values())
    # A change seldom repeats every word of the question, as what it replaces may.
    to_match = earlier.score - earlier.parts.get("exact", 0)
    return has_its_words and later.score >= _LEAST_SCORE_SHARE * to_match


def _follows(later: Hints, earlier: Hints) -> bool:
    is_same_voice = later.voice == earlier.voice and later.is_machine == earlier.is_machine
    return is_same_voice and later.moment > earlier.moment


def said_since(pool: Pool, best: Sequence[Candidate]) -> list[Candidate]:
    """Short remarks by those who answered, made since. The likeliest to tell of a change first.

    A change seldom shares a word with the question, so it is shown for the reader to judge.
    """
    answers = [p.document for each in best for p in each.passages if p.document.hints.salience]
    weight = {p.document.id: 1 / (1 + at) for at, each in enumerate(best) for p in each.passages}
    said = {e.id: set(filterfalse(is_stop_term, e.fields.get("body", ()))) for e in answers}

    def likelihood(passage: Passage) -> float:
        later = passage.document
        if not (earlier := [each for each in answers if _follows(later.hints, each.hints)]):
            return 0.0
        ties = (weight[e.id] for e in earlier if not said[e.id].isdisjoint(later.fields["body"]))
        nearness = max(passage.relevance or 0, 0)
        return (
            nearness
            + max(ties, default=0) / 2
            + 0.3 * (later.hints.is_change + later.hints.is_brief)
        )

    likelihoods = {
        each: max(map(likelihood, remarks))
        for each in pool
        if not each.is_fact and (remarks := [p for p in each.passages if p.document.hints.salience])
    }
    likely = (each for each, value in likelihoods.items() if value >= _LEAST_LIKELIHOOD)
    return sorted(likely, key=lambda each: (-likelihoods[each], each.id))


def restatements(
    document: Document, value: StatedValue, others: Iterable[Document]
) -> list[tuple[Document, StatedValue]]:
    """What its speaker has said since on the same point, latest first."""
    later = (each for each in others if each.hints.moment > document.hints.moment)
    found = [(each, v) for each in later for v in each.hints.values if v.slot == value.slot]
    return sorted(found, key=lambda pair: (pair[0].hints.moment, pair[1].start), reverse=True)


def corrections(pool: Pool) -> dict[str, Document]:
    """By the id of a passage, the one that says that it corrects it."""
    passages = [passage for each in pool if not each.is_fact for passage in each.passages]
    stated = sorted(
        (each for each in passages if each.document.hints.is_correction),
        key=lambda each: each.document.hints.moment,
    )
    found = {}
    for correction in stated:
        ties = {each: _tie(correction, each, pool) for each in passages}
        closest = max(ties.values())
        rivals = [each for each, tie in ties.items() if tie == closest]
        # If it could be about two statements, nothing is known, unless one replaced the other.
        rivals = [each for each in rivals if each.document.id not in found] or rivals[:1]
        if closest and len(rivals) == 1:
            found[rivals[0].document.id] = correction.document
    return found


def _tie(correction: Passage, earlier: Passage, pool: Pool) -> int:
    """How strongly it is about the earlier passage: 0 unless it gives another value of a kind."""
    new, old = correction.document, earlier.document
    if not _follows(new.hints, old.hints) or not _is_as_relevant(correction, earlier, pool):
        return 0
    new_terms, old_terms = set(new.fields["body"]), set(old.fields["body"])
    numbers = {term for term in new_terms | old_terms if any(map(str.isdigit, term))}
    kinds = (numbers, *_CALENDAR_WORDS)
    if not any(kind & old_terms and (kind & new_terms) - old_terms for kind in kinds):
        return 0
    if not _has_same_subject(new.fields["body"], old_terms.union(*kinds)):
        return 0
    shared = sum(not is_stop_term(term) for term in new_terms & old_terms)
    return shared + (old.ref.partition("/")[2] in (new.hints.earlier or ()))


def _has_same_subject(correction: Sequence[str], known: set[str]) -> bool:
    """A mere "actually" as often adds something else, so after it no word may be new."""
    said = [term for term in correction if not is_stop_term(term) and term not in _CORRECTING]
    return known.issuperset(said[:1] if correction[0] in _OUTRIGHT else said)


def _is_as_relevant(correction: Passage, earlier: Passage, pool: Pool) -> bool:
    if correction.relevance is None or earlier.relevance is None or not pool.has_vectors:
        return True
    return correction.relevance >= _LEAST_RELEVANCE_SHARE * earlier.relevance
