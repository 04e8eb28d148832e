"""Fits the two parts into the budget, as one dated line for each record."""

from collections.abc import Iterable, Iterator

from mindcairn.domain.injected import HEADING
from mindcairn.domain.notes import DEFAULT_USER
from mindcairn.domain.ranking.budget import tokens
from mindcairn.domain.ranking.query import Query
from mindcairn.domain.salience import Salience
from mindcairn.engine.markdown import fenced, inline
from mindcairn.features.context.lines import Line, line_of, rejection_line
from mindcairn.features.context.related import Related
from mindcairn.features.context.schemas import LineView
from mindcairn.features.context.user import User
from mindcairn.retrieval.space_search import Found

_HEADING = f"{HEADING} Newest first."
_RELATED = "Related"
_STANDING_SHARE = 0.55


def lay_out(user: User, related: Related, query: Query, budget: int) -> tuple[str, list[LineView]]:
    """The Markdown, and its lines."""
    about = f"About {'the user' if user.name == DEFAULT_USER else inline(user.name)}"
    spaces = {found.source.space for found in (*user.standing, *related.results)}
    page = _Page([about, _RELATED], query, budget, names_space=len(spaces) > 1)

    def standing(least: Salience) -> Iterator[Found]:
        return (each for each in user.standing if each.document.hints.salience >= least)

    # Nothing outranks an allergy, and then the message must have its share.
    page.fill(about, standing(Salience.HEALTH), budget * (0.75 if related.results else 1))
    for rejection in related.rejections:
        page.add(_RELATED, rejection_line(rejection), budget)
    standing_ids = {each.record.id for each in standing(Salience.IDENTITY)}
    for best in related.results[:1]:
        page.fill(about if best.record.id in standing_ids else _RELATED, [best], budget)
    page.fill(about, standing(Salience.IDENTITY), budget * _STANDING_SHARE)
    page.fill(_RELATED, related.results, budget)
    page.fill(about, standing(Salience.PERSONAL), budget)
    return page.markdown(), page.lines()


class _Page:
    def __init__(self, titles: list[str], query: Query, budget: int, *, names_space: bool) -> None:
        self._sections: dict[str, list[Line]] = {title: [] for title in titles}
        self._query, self._budget, self._names_space = query, budget, names_space
        self._shown: list[Found] = []

    def fill(self, title: str, records: Iterable[Found], limit: float) -> None:
        for found in records:
            self._add_with_successors(title, found, limit)

    def add(self, title: str, line: Line, limit: float) -> bool:
        self._sections[title].append(line)
        if not (fits := tokens(self.markdown()) <= limit):
            self._sections[title].pop()
        return fits

    def lines(self) -> list[LineView]:
        return [
            {"section": title, "text": line.text, "id": line.id}
            for title, lines in self._sections.items()
            for line in sorted(lines, reverse=True)
        ]

    def markdown(self) -> str:
        parts = [
            f"### {title}\n" + fenced("\n".join(line.text for line in sorted(lines, reverse=True)))
            for title, lines in self._sections.items()
            if lines
        ]
        return "\n".join([_HEADING, *parts]) if parts else ""

    def _add_with_successors(self, title: str, found: Found, limit: float) -> bool:
        """What has been replaced is never shown without what replaced it."""
        if any(_repeats(found, other) for other in self._shown):
            return True
        successors = filter(found.source.wants, found.successors)
        if not all(self._add_with_successors(title, each, limit) for each in successors):
            return False
        line = line_of(found, self._query, self._budget, names_space=self._names_space)
        if is_added := self.add(title, line, limit):
            self._shown.append(found)
        return is_added


def _repeats(found: Found, shown: Found) -> bool:
    """A short answer means something else each time, and a repeat after a change is news."""
    if found.record.id == shown.record.id:
        return found.source.space == shown.source.space and found.span.overlaps(shown.span)
    ours, theirs = found.document.hints, shown.document.hints
    is_same_voice = (ours.voice, ours.is_machine) == (theirs.voice, theirs.is_machine)
    return (
        is_same_voice and not ours.is_answer and found.text == shown.text and found.at <= shown.at
    )
