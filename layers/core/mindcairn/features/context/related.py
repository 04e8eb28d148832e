"""The part that bears on the user's message."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import tzinfo
from itertools import accumulate

from mindcairn.domain.calibration import QueryEmbedding
from mindcairn.domain.ranking import recipes
from mindcairn.domain.ranking.abstention import RELATED, abstains, coverage, needs_no_match
from mindcairn.domain.ranking.gaps import Gap
from mindcairn.domain.ranking.pool import Candidate, Pool
from mindcairn.domain.ranking.query import Query, is_small_talk, only_asks
from mindcairn.domain.ranking.updates import said_since
from mindcairn.domain.text import words
from mindcairn.engine.concurrency import run_parallel
from mindcairn.features.context.lines import least_tokens
from mindcairn.retrieval.ranked_search import RankedSearch, Result
from mindcairn.retrieval.rejections import Rejection
from mindcairn.retrieval.space_search import Found, SpaceSearch

# Each of these would cost another round trip.
RECIPE = recipes.switched(recipes.SEARCH, {"trail": False, "rerank": False})

_LONGEST_QUERY = 2000  # Characters. Past that, a turn is mostly pasted material.
_TOKENS_PER_RESULT = 30
_FEWEST_RESULTS, _MOST_RESULTS = 10, 60
_FIRST, _ANSWERS = 3, 6
_LEAST_SCORE_SHARE = 0.4
_LEAST_COVERAGE = 0.5


@dataclass(frozen=True, slots=True)
class Related:
    results: list[Found] = field(default_factory=list)
    """Best first."""
    rejections: list[Rejection] = field(default_factory=list)
    degraded: set[str] = field(default_factory=set)


def query_text(turn: str) -> str:
    """What to search for, if anything. A request stands before or after what it pastes."""
    turn, half = turn.strip(), _LONGEST_QUERY // 2
    text = turn if len(turn) <= _LONGEST_QUERY else f"{turn[:half]}\n{turn[-half:]}"
    return "" if is_small_talk(text) else text


def find_related(
    sources: Sequence[SpaceSearch],
    query: Query,
    embedding: QueryEmbedding | None,
    budget: int,
    time_zone: tzinfo | None,
) -> Related:
    now = sources[0].reader.app.clock()
    searcher = RankedSearch(sources, query, embedding, RECIPE, now, time_zone)
    results, rejections = run_parallel(lambda: _results(searcher, budget), searcher.rejections)
    refuted = [each for each, is_asked_about in rejections if is_asked_about]
    for each in results:
        each.found.focus(query.terms)
    shown = [each.found for each in searcher.successors_first(results) if _tells(each.found)]
    return Related(shown, refuted, searcher.degraded)


def _tells(found: Found) -> bool:
    """A neighbouring "Thanks!" does not."""
    return found.document.hints.is_answer or not is_small_talk(found.text)


def _results(searcher: RankedSearch, budget: int) -> list[Result]:
    """The best few, then what their speakers have said since, then the rest."""
    limit = min(max(budget // _TOKENS_PER_RESULT, _FEWEST_RESULTS), _MOST_RESULTS)
    pool, ranked = searcher.pool, searcher.rank(limit, RELATED)
    first = [*ranked[:_FIRST], *said_since(pool, ranked[:_ANSWERS])[: limit // 2]]
    least = max((each.score for each in ranked), default=0) * _LEAST_SCORE_SHARE
    order = list(dict.fromkeys([*first, *(each for each in ranked if each.score >= least)]))
    confirmed = searcher.confirm(order, max(_fitting(pool, order[:limit], budget), _FEWEST_RESULTS))
    best = [each for each in confirmed if each.candidate in ranked]
    if not best or not _is_answered(pool, best, searcher.unknown_words(best)):
        return []
    return sorted(confirmed, key=lambda each: order.index(each.candidate))


def _fitting(pool: Pool, candidates: Sequence[Candidate], budget: int) -> int:
    """How many of them the budget could hold. Each one more would be read for nothing."""
    sizes = (least_tokens(pool.best_passage(each).document.hints) for each in candidates)
    return sum(total <= budget for total in accumulate(sizes))


def _is_answered(pool: Pool, results: Sequence[Result], gaps: Sequence[Gap]) -> bool:
    """Nobody asked for these results, so this is stricter than `search` where that costs little."""
    query, candidates = pool.query, [each.candidate for each in results]
    if abstains(pool, candidates):
        return False
    if not pool.has_vectors:  # One word in common would pass for an answer.
        return any(
            coverage(pool, each) >= _LEAST_COVERAGE or needs_no_match(each, pool)
            for each in candidates
        )
    unknown = {word for gap in gaps if gap.kind == "unknownEntity" for word in words(gap.text)}
    rest = [word for word in query.keywords if word not in unknown and not only_asks(word)]
    return not unknown or query.is_personal or len(rest) > 1
