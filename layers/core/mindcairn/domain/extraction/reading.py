"""What the readers of English, Chinese and fields have in common."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from mindcairn.domain.extraction import dates
from mindcairn.domain.extraction.dates import DatePhrase, Tense
from mindcairn.domain.extraction.lexicon import Lexicon, Marker
from mindcairn.domain.extraction.vocabulary import facet, is_negative, opposite

Interval = tuple[date | None, date | None]
ALWAYS: Interval = (None, None)


@dataclass(frozen=True)
class ParseContext:
    speaker: str | None
    """Whom "I" and "we" mean; None where they are nobody to remember things about."""
    occurred_at: datetime
    lexicon: Lexicon


@dataclass(frozen=True)
class Reading:
    subject: str
    predicate: str
    object: str
    interval: Interval = ALWAYS

    @property
    def names(self) -> tuple[str, str]:
        return self.subject, self.object


def statements(
    subjects: Sequence[str],
    marker: Marker,
    objects: Sequence[str],
    interval: Interval = ALWAYS,
    *,
    negated: bool = False,
) -> Iterator[Reading]:
    predicate = _denied(marker.predicate) if negated else marker.predicate
    if predicate is None:
        return
    for subject in subjects:
        for object_ in objects:
            first, second = (object_, subject) if marker.is_inverse else (subject, object_)
            yield Reading(first, predicate, second, interval)


def _denied(predicate: str) -> str | None:
    # Not to hate is not to like, and not to have decided is not to have decided against.
    return None if is_negative(predicate) or facet(predicate) == "decision" else opposite(predicate)


def looks_ahead(predicate: str) -> bool:
    """Whether a date in the object says when a thing is to be done, not when the claim holds."""
    is_to_be_done = facet(predicate) in ("goal", "task", "decision")
    return is_to_be_done and predicate not in ("learns", "preparesFor")


def interval_of(
    phrases: Sequence[DatePhrase], context: ParseContext, *, is_change: bool, tense: Tense | None
) -> Interval:
    """When a claim holds. What changed on a day stays changed; a state on a day ends with it."""
    starts = ends = None
    for phrase in phrases:
        if period := dates.resolve(phrase.text, context.occurred_at, tense):
            if phrase.edge != "end":
                starts = period[0]
            if phrase.edge != "start" and not is_change:
                ends = period[1]
    return ALWAYS if starts and ends and ends <= starts else (starts, ends)


def with_deadline(action: str, phrases: Sequence[DatePhrase], context: ParseContext) -> str:
    """Adds the day that "by Friday" means, since the words alone go stale."""
    if not phrases or any(map(str.isdigit, phrases[-1].text[-1:])):
        return action
    period = dates.resolve(phrases[-1].text, context.occurred_at, "future")
    if period is None:
        return action
    first, last = period[0], period[1] - timedelta(days=1)
    return f"{action} ({first})" if first == last else f"{action} ({first} to {last})"
