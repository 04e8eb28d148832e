"""The one ranking pipeline. Each stage values candidates, and a recipe weighs the stages."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping

from mindcairn.domain import wording
from mindcairn.domain.instants import DAY, SECOND
from mindcairn.domain.ranking.pool import Candidate, Pool
from mindcairn.domain.ranking.recipes import Recipe, Stage
from mindcairn.domain.ranking.updates import overtakings
from mindcairn.domain.salience import Salience
from mindcairn.domain.text import terms
from mindcairn.domain.trails import LEAST_RELEVANCE

Values = Iterable[tuple[Candidate, float]]

ANCHORS = 3
_FULL_TURN_TERMS = 20
_USUAL_PASSAGES = 3
_IDENTIFIER_GAIN = 1.5
_MACHINE_SHARE = 0.5
_CONSTRAINT_GAIN = 0.6
_TRAIL_RANGE = 1.75  # Of relevance: from where a trail is followed to the same question.
_HALF_LIFE = 90 * DAY


def rank(pool: Pool, recipe: Recipe) -> list[Candidate]:
    """Best first. Stages run in order, and the later ones build on the scores so far."""
    for candidate in pool:
        candidate.parts, candidate.score = {}, 0.0
    for name, stage in _STAGES.items():
        if weight := recipe.get(name):
            for candidate, value in list(stage(pool)):
                if value:
                    candidate.give(name, weight * value)
    return best_first(pool)


def best_first(candidates: Iterable[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: (-candidate.score, candidate.id))


def _keyword(pool: Pool) -> Values:
    return ((each, each.match.score / pool.best_score) for each in pool)


def _phrase(pool: Pool) -> Values:
    return ((each, each.match.is_phrase) for each in pool)


def _exact(pool: Pool) -> Values:
    """An identifier outweighs any likeness. Having every word is nothing on the wrong day."""
    for each in pool:
        if each.has_identifier:
            yield each, _IDENTIFIER_GAIN
        elif each.match.values and each.is_exact:
            yield each, each.is_fact or not pool.query.dates or pool.date_fit(each) > 0


def _title(pool: Pool) -> Values:
    """A page that the query names comes before those that only mention it."""
    rarity, asked = pool.scorer.rarity, set(terms(pool.query.as_asked))
    whole = math.fsum(rarity.values()) or 1
    for page in (each for each in pool if each.hints.names):
        named = (set(name) for name in page.hints.names if asked.issuperset(name))
        shares = (math.fsum(rarity.get(term, 0) for term in name) / whole for name in named)
        yield page, max(shares, default=0)


def _closeness(pool: Pool, candidate: Candidate) -> float:
    if candidate.is_pending:  # Its words stand in, so that what is new is not ranked last.
        return candidate.match.score / pool.best_score if pool.has_vectors else 0.0
    return candidate.nearest.closeness


def _vector(pool: Pool) -> Values:
    return ((each, _closeness(pool, each)) for each in pool)


def _context(pool: Pool) -> Values:
    """A turn often answers in a word what the turn before it asked at length."""
    for candidate in pool:
        if not (near := pool.neighbours.get(candidate.id)):
            continue
        best, nearest = dict(candidate.values), 0.0
        for share, other in (each for each in near if not each[1].hints.is_machine):
            nearest = max(nearest, _closeness(pool, other))
            for term, value in other.values.items():
                best[term] = max(best.get(term, 0), share * value)
        by_words = (
            math.fsum(best.values()) - math.fsum(candidate.values.values())
        ) / pool.best_score
        by_meaning = max(nearest - _closeness(pool, candidate), 0)
        yield candidate, 0.65 * by_words + 0.5 * by_meaning + 0.25 * _asked(pool, candidate)


def _asked(pool: Pool, answer: Candidate) -> float:
    """How well the question just before it matches the query."""
    question = pool.previous(answer)
    if question is None or not question.hints.asks:
        return 0.0
    fit = question.match.score / pool.best_score + _closeness(pool, question)
    # An assistant's question counts only for a short answer, which has few words to match.
    return 2.5 * fit * answer.hints.is_answer if question.hints.is_machine else fit


def speaker_fits(pool: Pool) -> dict[str, float]:
    """The share of the named speakers who said each, or whom it speaks of in their absence."""
    fits: defaultdict[str, float] = defaultdict(float)
    voices = [(each, _speaker_of(each)) for each in pool] if pool.query.speakers else []
    for speaker in pool.query.speakers:
        said = {each.id: each for each, voice in voices if voice == speaker}
        present = {each.hints.conversation for each in said.values()} - {None}
        for each in pool:
            bodies = (passage.document.fields.get("body", ()) for passage in each.passages)
            is_absent = each.hints.conversation not in present
            if each.id in said or (is_absent and any(map(speaker.issubset, bodies))):
                fits[each.id] += 1 / len(pool.query.speakers)
    return fits


def _speaker_of(candidate: Candidate) -> frozenset[str]:
    return frozenset(() if candidate.is_fact else candidate.nearest.document.fields["names"])


def _speaker(pool: Pool) -> Values:
    return ((pool.candidates[id_], fit) for id_, fit in speaker_fits(pool).items())


def _date(pool: Pool) -> Values:
    """A day that is named outright raises what matches too, so that it beats a better match."""
    for each in pool if pool.query.dates else ():
        fit = pool.date_fit(each)
        yield each, fit * (1 + pool.names_days * max(each.score, 0))


def _substance(pool: Pool) -> Values:
    """Opening turns tell things. A few words rarely do, and a long turn matches much by chance."""
    for each in (each for each in pool if each.is_turn):
        hints = each.hints
        shortfall = 1 - min((hints.note_terms or _FULL_TURN_TERMS) / _FULL_TURN_TERMS, 1)
        excess = math.log(max(hints.passages / _USUAL_PASSAGES, 1))
        yield each, 0.2 * (not hints.earlier) - 0.3 * shortfall - 0.25 * excess


def _intent(pool: Pool) -> Values:
    """A question about a person is answered where they speak of themselves."""
    query = pool.query
    if query.is_about_asker and query.has_no_subject:
        return ((each, max(p.document.hints.salience for p in each.passages)) for each in pool)
    turns = (each for each in pool if each.is_turn) if query.is_personal else ()
    return ((each, -0.25 * (not each.nearest.document.hints.is_personal)) for each in turns)


def _role(pool: Pool) -> Values:
    """An assistant's long answers repeat all that the user said, and would bury it."""
    change = 0.15 if wording.asks_about_the_assistant(pool.query.as_asked) else _MACHINE_SHARE - 1
    return ((each, change * max(each.score, 0)) for each in pool if each.hints.is_machine)


def _update(pool: Pool) -> Values:
    return () if wording.asks_about_the_past(pool.query.as_asked) else overtakings(best_first(pool))


def anchors(pool: Pool) -> list[Candidate]:
    """The facts that answer best so far. Their neighbours may hold the rest of the answer."""
    return best_first(each for each in pool if each.is_fact and each.match.score)[:ANCHORS]


def _graph(pool: Pool) -> Values:
    """Passes an anchor's score on for two hops: the busier an entity, the less gets through."""
    touching: defaultdict[str, list[Candidate]] = defaultdict(list)
    for each in pool:
        for end in each.hints.ends:
            touching[end].append(each)
    frontier = {each.id: min(each.score, 2) for each in anchors(pool)}
    reached = set(frontier)
    for _ in range(2):
        offered: defaultdict[str, float] = defaultdict(float)
        for id_, value in frontier.items():
            for end in pool.candidates[id_].hints.ends:
                offered[end] = max(offered[end], value)
        passed: defaultdict[str, float] = defaultdict(float)
        for end, value in offered.items():
            share = value / math.sqrt(max(len(touching[end]) - 1, 1)) / 2
            for other in touching[end]:
                if other.id not in reached:
                    passed[other.id] = max(passed[other.id], share)
        yield from ((pool.candidates[id_], value) for id_, value in passed.items())
        frontier = passed
        reached.update(passed)


def _trail(pool: Pool) -> Values:
    """The best trail counts, never their sum: asking often must not make a fact truer."""
    best: defaultdict[str, float] = defaultdict(float)
    for near in pool.trails:
        nearness = min((near.relevance - LEAST_RELEVANCE) / _TRAIL_RANGE, 1)
        for slot, fact_id in enumerate(near.trail.facts):
            best[fact_id] = max(best[fact_id], nearness * 16 / (16 + slot))
    # A query teaches its strong matches. Leaving those out keeps its second asking like its first.
    weak = (each for each in pool if each.is_fact and not each.match.is_strong)
    return ((each, best[each.record_id]) for each in weak) if best else ()


def _recency(pool: Pool) -> Values:
    for each in pool:
        if each.score > 0:
            age = pool.now - each.hints.at * SECOND
            yield each, 0.5 ** (age / _HALF_LIFE) if age > 0 else 1


def standing(spike_grade: int, weight: int) -> float:
    """From -0.12 to 0.2 of a score: enough to settle a near-tie, never to beat relevance."""
    return 0.02 * spike_grade + 0.12 * math.tanh(weight / 3)


def _standing(pool: Pool) -> Values:
    """What someone needs, or has asked for always, counts wherever it touches on their question."""
    is_about_asker = pool.query.is_about_asker
    for each in pool:
        if each.is_fact:
            yield each, each.score * standing(each.hints.spike, each.hints.weight)
        elif is_about_asker and each.nearest.document.hints.salience >= Salience.CONSTRAINT:
            yield each, max(each.score, 0) * _CONSTRAINT_GAIN


def update_standing(candidate: Candidate, spike_grade: int, weight: int) -> None:
    """Replaces the index's guess once the table has told the weights of the fact's entities."""
    relevance = candidate.score - candidate.parts.pop("standing", 0)
    if boost := relevance * standing(spike_grade, weight):
        candidate.parts["standing"] = boost
    candidate.score = relevance + boost


_STAGES: Mapping[Stage, Callable[[Pool], Values]] = {
    "keyword": _keyword,
    "phrase": _phrase,
    "exact": _exact,
    "title": _title,
    "vector": _vector,
    "context": _context,
    "speaker": _speaker,
    "date": _date,
    "substance": _substance,
    "intent": _intent,
    "role": _role,
    "trail": _trail,
    "graph": _graph,
    "recency": _recency,
    "standing": _standing,
    "update": _update,
}
