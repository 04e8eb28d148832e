"""The standing part: who the user is, and what bears on every turn with them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from mindcairn.domain import wording
from mindcairn.domain.graph import Statement
from mindcairn.domain.names import fold
from mindcairn.domain.notes import DEFAULT_USER
from mindcairn.domain.ranking.query import ROLES, Query
from mindcairn.domain.salience import Salience
from mindcairn.domain.text import terms
from mindcairn.engine.concurrency import parallel_map
from mindcairn.features.context.lines import CHARACTERS_PER_TOKEN
from mindcairn.retrieval.space_search import Found, SpaceSearch
from mindcairn.retrieval.standing import Person, StandingSearch

_FEW_SPEAKERS = 3  # One person and their assistants.


@dataclass(frozen=True, slots=True)
class User:
    name: str
    others: frozenset[str]
    """The other people who speak in these spaces, folded."""
    standing: list[Found] = field(default_factory=list)
    """The most salient first."""
    degraded: set[str] = field(default_factory=set)

    def mistakes_for_own(self, found: Found, query: Query) -> bool:
        """Whether it is part of who someone else is, and the query is not about them."""
        record, hints = found.record, found.document.hints
        if hints.salience < Salience.IDENTITY:
            return False
        whose = record.subject.name if isinstance(record, Statement) else record.speaker
        whose = whose or DEFAULT_USER
        if fold(whose) not in self.others or frozenset(terms(whose)) in query.speakers:
            return False
        is_of_them = hints.is_personal or isinstance(record, Statement)
        if is_of_them and wording.is_about_oneself(query.as_asked):
            return True
        is_constraint = hints.salience >= Salience.CONSTRAINT
        return is_constraint and set(terms(found.text)).isdisjoint(query.terms)


def find_user(sources: Sequence[SpaceSearch], speaker: str | None, budget: int) -> User:
    """With no speaker given it is the unnamed user or, failing that, the only one who speaks."""
    named = {fold(n): n for each in sources for n in each.speakers if n.lower() not in ROLES}
    guesses = [] if speaker or len(named) > _FEW_SPEAKERS else named.values()
    names = [speaker or DEFAULT_USER, *guesses]
    everyone = frozenset({*named, fold(DEFAULT_USER)})
    if not budget and len(names) == 1:
        return User(names[0], everyone - {fold(names[0])})
    searches = parallel_map(lambda each: _search(each.unfiltered(), names), sources)
    name = names[0]
    if not any(each.documents(name) for each in searches):
        spoken = {guess for each in searches for guess in each.speakers if guess != name}
        name = spoken.pop() if len(spoken) == 1 else name
    parts = parallel_map(lambda each: each.read(name, budget * CHARACTERS_PER_TOKEN), searches)
    found = (each for part in parts for each in part if _stands(each))
    return User(
        name,
        everyone - {fold(name)},
        sorted(found, key=lambda each: -each.document.hints.salience),
        {reason for each in searches for reason in each.degraded},
    )


def _stands(found: Found) -> bool:
    """A denial may have been misread, so an allergy stays beside it, labelled as outdated."""
    is_denied = found.outdated is not None and found.outdated.reason == "replaced"
    is_vital = found.document.hints.salience >= Salience.HEALTH
    return not found.is_wholly_outdated or (is_denied and is_vital)


def _search(source: SpaceSearch, names: Sequence[str]) -> StandingSearch:
    """The first is the likeliest, so their entity was read with the space."""
    hasher = source.reader.hasher
    first, *guesses = (Person.named(hasher, [name]) for name in names)
    if entity := source.reader.entities(first.entities)[0]:
        first = Person.named(hasher, [first.name, *entity.all_names], entity.member_ids)
    return StandingSearch(source, [first, *guesses])
