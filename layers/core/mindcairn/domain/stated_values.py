"""Values that a later statement of the same speaker's can replace, such as where they live."""

from collections.abc import Iterator

from mindcairn.domain import wording
from mindcairn.domain.conflicts import is_single_valued
from mindcairn.domain.documents import Certainty, StatedValue
from mindcairn.domain.extraction.claims import Claim
from mindcairn.domain.extraction.vocabulary import is_negative, opposite
from mindcairn.domain.graph import Statement
from mindcairn.domain.hashing import Hasher
from mindcairn.domain.names import fold
from mindcairn.domain.notes import Note
from mindcairn.domain.passages import sentences_of
from mindcairn.domain.spaces import Settings
from mindcairn.domain.spellings import common_form
from mindcairn.domain.vocabulary import predicate

# A person may have two of each, so a new one replaces the old only if they say that it does.
USUALLY_ONE = frozenset({"worksAt", "studiesAt", "drives", "hasPhone", "hasEmail", "hasAddress"})


def may_only_add(name: str, value: str, sentence: str) -> bool:
    """Whether the sentence says more than its claim, and so may be true beside a rival."""
    if is_negative(name):
        return wording.restricts(sentence.lower().rpartition(value.lower())[2])
    return wording.tells_of_addition(sentence)


def is_own_statement(note: Note, claim: Claim, fact: Statement) -> bool:
    """Whether the fact is this claim, which the note's speaker made about themselves."""
    said = claim.subject, common_form(predicate(claim.predicate).iri), fold(claim.object)
    return said == (note.utterance.person, common_form(fact.predicate.iri), fold(fact.object_text))


def stated_values(
    note: Note, claim: Claim, settings: Settings, hasher: Hasher
) -> Iterator[StatedValue]:
    span, today = sentences_of(note.content, claim.quote), note.local_time.date()
    if span is None or claim.ends or (claim.starts and claim.starts > today):
        return

    def stated(*slot: str, value: str, certainty: Certainty = Certainty.REPLACES) -> StatedValue:
        whose = (fold(note.speaker or ""), fold(claim.subject))
        return StatedValue(
            hasher(*whose, *slot, length=12), hasher(value, length=6), certainty, *span
        )

    name, object_, sentence = claim.predicate, fold(claim.object), span.of(note.content)
    if is_negative(name):
        if not may_only_add(name, claim.object, sentence):
            yield stated(opposite(name) or name, object_, value="no")
        return
    yield stated(name, object_, value="yes")
    has_one = is_single_valued(predicate(name), settings)
    if name == "movedTo":
        yield stated("livesIn", value=object_, certainty=Certainty.GUESS)
    elif has_one or name in USUALLY_ONE:
        replaces = has_one or wording.tells_of_change(sentence)
        is_sure = replaces and not may_only_add(name, claim.object, sentence)
        yield stated(
            name, value=object_, certainty=Certainty.REPLACES if is_sure else Certainty.STATES
        )
