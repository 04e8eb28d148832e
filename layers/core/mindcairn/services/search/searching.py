"""`search`: nominate, rank, check against the table, and say what is not known."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from mindcairn.domain.access import Role
from mindcairn.domain.documents import Document, Embedding
from mindcairn.domain.errors import ProviderFailure
from mindcairn.domain.facts import grade
from mindcairn.domain.graph import Statement
from mindcairn.domain.instants import parse_instant
from mindcairn.domain.notes import Note
from mindcairn.domain.ranking import feedback, gaps, recipes, stages
from mindcairn.domain.ranking.budget import varied
from mindcairn.domain.ranking.confidence import RELATED_COSINE, abstains, has_evidence
from mindcairn.domain.ranking.keywords import summed
from mindcairn.domain.ranking.pool import Candidate, Pool, trail_documents
from mindcairn.domain.ranking.query import Query
from mindcairn.domain.ranking.recipes import Recipe
from mindcairn.services.app import Call
from mindcairn.services.concurrency import each
from mindcairn.services.confirming import confirm
from mindcairn.services.nomination import Nominees, embed_query
from mindcairn.services.search.honesty import mark_conflicts, rejections
from mindcairn.services.search.replying import Findings, present
from mindcairn.services.search.results import Result, without_older_copies
from mindcairn.services.search.sources import Source
from mindcairn.services.teaching import teach
from mindcairn.shapes.search import SearchArguments, SearchReply

_SEED_TURNS = 10
_RERANKED = 30


def search(call: Call, arguments: SearchArguments) -> SearchReply:
    spaces = list(dict.fromkeys(arguments.spaces or [call.space]))
    for space in spaces:
        call.principal.require(Role.READER, space)
    sources = each(lambda space: Source.open(call, space, arguments), spaces)
    return present(_Search(call, arguments, sources).run(), arguments)


class _Search:
    def __init__(self, call: Call, arguments: SearchArguments, sources: list[Source]) -> None:
        self._app, self._arguments, self._sources = call.app, arguments, sources
        instant = arguments.scoring_instant
        self._now = parse_instant(instant) if instant else call.app.clock()
        chosen = recipes.switched(recipes.SEARCH, arguments.stages)
        self._intent, self._recipe = recipes.routed(chosen, arguments.text)
        speakers = {name for source in sources for name in source.speakers}
        self._query = Query.of(arguments.text, speakers if "speaker" in chosen else ())
        self._source_of: dict[str, Source] = {}
        self._degraded: list[str] = []

    def run(self) -> Findings:
        arguments, query, recipe = self._arguments, self._query, self._recipe
        embedding = self._embedding()
        # With the names taken out, a question about Ana would follow the trail of one about Bo.
        uses_trails = "trail" in recipe and not query.speakers
        nominees = each(
            lambda source: source.nominate(query, embedding, uses_trails), self._sources
        )
        pool = self._pool(nominees)
        ranked = stages.rank(pool, recipe)
        if self._widen(pool, ranked):
            ranked = stages.rank(pool, recipe)

        results = self._confirmed(ranked)
        abstained = arguments.abstain and abstains(pool, [result.candidate for result in results])
        if embedding and uses_trails and not arguments.scoring_instant:
            self._teach(nominees, results, embedding)
        shown = [] if abstained else self._chosen(results)
        mark_conflicts(shown, pool, self._source_of)
        heard = summed(each.counts[1] for each in nominees)
        return Findings(
            results=shown,
            abstained=abstained,
            rejections=rejections(self._sources, nominees, query, pool.counts),
            gaps=gaps.word_gaps(query, heard, pool.counts)
            + gaps.staleness([r.at for r in shown], self._now),
            degraded=sorted(
                {*self._degraded, *(d for s in self._sources for d in s.nominator.degraded)}
            ),
            intent=self._intent,
            instant=self._now,
            settings=self._settings(embedding),
        )

    def _embedding(self) -> Embedding | None:
        if not self._recipe.keys() & {"vector", "trail"}:
            return None
        embedding = embed_query(self._app, self._query.text)
        self._degraded += [] if embedding else ["embeddings"]
        return embedding

    def _pool(self, nominees: Sequence[Nominees]) -> Pool:
        """Spaces are ranked as one, on their summed counts, so that their scores compare."""
        cosines = {id_: cosine for each in nominees for id_, cosine in each.cosines.items()}
        pending = {each.id for source in self._sources for each in source.nominator.pending}
        trails = [near for each in nominees for near in each.trails]
        pool = Pool(
            self._query,
            summed(each.counts[0] for each in nominees),
            cosines if "vector" in self._recipe else {},
            now=self._now,
            pending=pending - cosines.keys(),
            trails=trails,
        )
        for source, found in zip(self._sources, nominees, strict=True):
            self._add(pool, source, found.documents + trail_documents(found.trails))
        return pool

    def _add(self, pool: Pool, source: Source, documents: Sequence[Document]) -> None:
        pool.add(documents)
        self._source_of |= dict.fromkeys((document.id for document in documents), source)

    def _widen(self, pool: Pool, ranked: Sequence[Candidate]) -> bool:
        """A second round trip, for what the best candidates point at. Says if it made one."""
        recipe = self._recipe
        best = ranked[:_SEED_TURNS]
        turns = [
            each for each in best if "earlier" in each.document.hints and "neighbours" in recipe
        ]
        anchors = [each for each in stages.anchors(pool) if each in best and "graph" in recipe]
        likely = feedback.likely_terms(self._query, ranked) if "feedback" in recipe else {}

        def ours(source: Source, candidates: list[Candidate]) -> list[Candidate]:
            return [each for each in candidates if self._source_of[each.id] is source]

        found = each(lambda s: s.widen(ours(s, turns), ours(s, anchors), [*likely]), self._sources)
        for source, (documents, _) in zip(self._sources, found, strict=True):
            self._add(pool, source, documents)
        pool.feedback = feedback.expansion(likely, summed(counts for _, counts in found))
        return bool(turns or anchors or likely)

    def _confirmed(self, ranked: Sequence[Candidate]) -> list[Result]:
        def read(batch: Sequence[Candidate]) -> Iterator[tuple[str, Note | Statement] | None]:
            each(lambda s: s.load([c for c in batch if self._source_of[c.id] is s]), self._sources)
            for record in (self._source_of[c.id].record(c) for c in batch):
                yield (record.id, record) if record else None

        least_cosine = RELATED_COSINE if self._arguments.abstain else 0.0
        ranked = [each for each in ranked if has_evidence(each, least_cosine)]
        limit = max(self._arguments.limit, _RERANKED if self._reranks else 0)
        ahead = varied(ranked, limit, _origin, lambda candidate: candidate.score)
        ranked = list(dict.fromkeys([*ahead, *ranked]))
        results = [
            Result(self._source_of[c.id], c, record) for c, record in confirm(ranked, read, limit)
        ]
        for result in results:
            if isinstance(fact := result.record, Statement) and "standing" in self._recipe:
                stages.restand(result.candidate, grade(fact.spike), fact.effective_weight)
        results.sort(key=lambda result: (-result.candidate.score, result.candidate.id))
        return without_older_copies(results)

    @property
    def _reranks(self) -> bool:
        may_leave = all(source.reader.space.settings.embed_content for source in self._sources)
        return "rerank" in self._recipe and self._app.reranker is not None and may_leave

    def _chosen(self, results: list[Result]) -> list[Result]:
        limit, reranker = self._arguments.limit, self._app.reranker
        if results and reranker and self._reranks:
            try:
                scores = reranker.rerank(
                    self._arguments.text, [result.passage for result in results]
                )
            except ProviderFailure:
                self._degraded.append("rerank")
            else:
                order = sorted(range(len(results)), key=lambda at: -scores[at])
                return [replace(results[at], rerank_score=scores[at]) for at in order[:limit]]
        return varied(results, limit, lambda r: _origin(r.candidate), lambda r: r.candidate.score)

    def _teach(
        self, nominees: Sequence[Nominees], results: Sequence[Result], query: Embedding
    ) -> None:
        for source, found in zip(self._sources, nominees, strict=True):
            strong = [
                r.record for r in results if r.source is source and r.candidate.match.is_strong
            ]
            facts = [record for record in strong if isinstance(record, Statement)]
            teach(source.reader, found.trails, facts, query, source.sieve.passes_fact)

    def _settings(self, embedding: Embedding | None) -> dict[str, object]:
        """All that the order depends on, besides the data, the query and the instant."""
        recipe: Recipe = {k: v for k, v in self._recipe.items() if k != "rerank" or self._reranks}
        return {
            "recipe": recipe,
            "model": embedding and embedding.model,
            "embedContent": {s.space: s.reader.space.settings.embed_content for s in self._sources},
            "scope": self._sources[0].sieve.scope,
        }


def _origin(candidate: Candidate) -> object:
    return candidate.document.hints.get("origin") or candidate.id
