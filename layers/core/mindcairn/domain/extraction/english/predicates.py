"""What a subject, a marker and the words after it state."""

from collections.abc import Iterator

from mindcairn.domain.extraction import reading
from mindcairn.domain.extraction.dates import DatePhrase, Tense
from mindcairn.domain.extraction.english import descriptions, infinitives, names
from mindcairn.domain.extraction.english.objects import objects_of
from mindcairn.domain.extraction.english.tokens import Token, Tokens, before, keys, without_leading
from mindcairn.domain.extraction.english.verbs import Verb, verbs_at
from mindcairn.domain.extraction.lexicon import Marker, word_list
from mindcairn.domain.extraction.vocabulary import Shape, facet, is_negative, meaning


def read(
    subject: names.Subject, verb: Verb, when: list[DatePhrase], context: reading.ParseContext
) -> Iterator[reading.Reading]:
    """`when` holds the dates that came before the subject."""
    if verb.rest and _is_meant(subject, verb) and not _takes_a_clause(verb, context):
        reader = _intention if reading.looks_ahead(verb.marker.predicate) else _state
        yield from reader(subject, verb, when, context)


def _takes_a_clause(verb: Verb, context: reading.ParseContext) -> bool:
    """Whether the object has a verb of its own: "I fear Orion depends on Kafka"."""
    if meaning(verb.marker.predicate).shape.is_literal:
        return False
    size = len(names.leading_name(verb.rest))
    inner = verbs_at(verb.rest[size:], context.lexicon) if size else []
    return any(not each.is_plural and any(map(names.is_proper, each.rest[:1])) for each in inner)


def _is_meant(subject: names.Subject, verb: Verb) -> bool:
    """Whether the marker has its own sense here, in no generality like "Dogs love walks"."""
    noun_phrase = before(verb.rest, word_list("en", "prepositions") | {","})[:5]
    is_named = any(map(names.is_proper, noun_phrase))
    is_technical = is_named or any(map(_is_technical, noun_phrase))
    if verb.phrase in word_list("en", "machine_verbs") and (subject.is_speaker or not is_technical):
        return False
    if verb.phrase in word_list("en", "loose_verbs") and not is_technical:
        return False
    # One capital proves no name in "Mileage depends on terrain".
    is_bare = subject.names[0].isalpha() and not verb.rest[0].is_in("function_words")
    is_saying = is_bare and not is_technical and verb.phrase in ("depend on", "rely on")
    if is_saying or not _fits_marker(verb, noun_phrase):
        return False
    if subject.is_weak or (verb.is_plural and not subject.is_plural):
        return (is_technical if subject.is_weak else is_named) and facet(
            verb.marker.predicate
        ) is None
    return not (facet(verb.marker.predicate) in ("preference", "emotion") and _points(verb.rest))


def _is_technical(token: Token) -> bool:
    return token.is_in("systems") or token.is_in("technologies")


def _fits_marker(verb: Verb, noun_phrase: Tokens) -> bool:
    """Whether the words after a marker that has several senses call for this one."""
    first, words = verb.rest[0], keys(verb.rest)
    match verb.phrase:
        case "miss":  # not a train or a deadline
            fits = not first.is_in("determiners")
        case "work on" | "run on":
            fits = not first.is_in("recurring_days")
        case "be on":
            fits = any(token.is_in("groups") for token in noun_phrase)
        case "should":  # advice, unless it has a day
            fits = any(token.date for token in verb.rest)
        case "run":  # a team, and not Linux
            fits = not first.is_in("technologies")
        case "we went with" | "we picked" | "be going with":  # not to the zoo, or up
            fits = {"to", "up"}.isdisjoint(words)
        case "will" | "be going to":  # what is done at once is not worth keeping
            is_forecast = verb.phrase == "will" and first.is_in("forecasts")
            fits = {"now", "shortly", "later"}.isdisjoint(words) and not is_forecast
        case "like" | "prefer":  # "my coffee black" is no thing
            fits = first.key != "my" or len([each for each in noun_phrase if each.is_word]) < 3
        case "call me":
            fits = not (first.date or first.text.isupper() or first.is_in("common_words"))
        case _:
            fits = True
    return fits


def _points(tokens: Tokens) -> bool:
    """Whether "the ..." is about something just shown or said: "the texture of the glaze"."""
    if tokens[0].key != "the" or any(map(names.is_proper, tokens[:5])):
        return False
    return "of" in keys(tokens[:4]) or any(map(names.looks_abstract, tokens[1:2]))


def _state(
    subject: names.Subject, verb: Verb, when: list[DatePhrase], context: reading.ParseContext
) -> Iterator[reading.Reading]:
    marker, rest, negated = verb.marker, verb.rest, verb.negated
    if verb.phrase.startswith("be based") and not subject.is_speaker:
        marker = Marker("locatedIn")  # as true of a company as of a person
    sense = meaning(marker.predicate)
    if rest[0].key in ("neither", "no"):
        rest, negated = rest[1:], not negated
    phrases = [token.date for token in rest if token.date and sense.shape is not Shape.VALUE]
    if sense.facet == "preference" and not verb.is_change:
        phrases = [phrase for phrase in phrases if phrase.edge]  # "deploying on Friday" is a taste
    rest = [token for token in rest if token.date not in phrases]
    if marker.predicate == "prefers":
        rest = [*rest[:1], *before(rest[1:], _comparisons(rest))]

    tense: Tense | None = "past" if verb.is_change or verb.is_over else None
    interval = reading.interval_of(
        [*when, *phrases], context, is_change=verb.is_change, tense=tense
    )
    if verb.is_over and (interval == (None, None) or sense.facet == "preference"):
        return
    shape = Shape.NAME if marker.predicate == "hasName" else sense.shape
    denies = negated or (is_negative(marker.predicate) and not verb.is_change)
    objects = objects_of(rest, shape, context.speaker, negated=denies)
    if verb.phrase == "would rather":
        objects = [f"to {action}" for action in objects]
    yield from reading.statements(subject.names, marker, objects, interval, negated=negated)
    if objects and not denies:
        yield from descriptions.sequels(subject, marker, rest, interval)


def _comparisons(tokens: Tokens) -> set[str]:
    """The words that bring in what is not preferred. In "to walk to work", "to" does not."""
    is_infinitive = keys(tokens[:1]) == ("to",)
    return {"over", "rather", "instead", "than"} | (set() if is_infinitive else {"to"})


def _intention(
    subject: names.Subject, verb: Verb, when: list[DatePhrase], context: reading.ParseContext
) -> Iterator[reading.Reading]:
    """A goal, task or decision. The dates in it say when it is for, so they stay in its words."""
    marker, rest = verb.marker, without_leading(verb.rest, "adverbs")
    phrase = verb.phrase
    if len(rest) > 2 and rest[0].date and rest[1].key in ("to", "that", "on"):
        # "decided yesterday to leave"
        when, phrase, rest = [*when, rest[0].date], f"{phrase} {rest[1].key}", rest[2:]
    if verb.is_over or not rest or rest[0].key == "not":
        return
    if marker.predicate == "hasTask" and (verb.negated or not rest[0].is_in("actions")):
        return  # "will" and "have to" also foretell and complain
    own = [token.date for token in rest if token.date]
    actions = objects_of(rest, Shape.ACTION, context.speaker)
    if verb.phrase == "be going to" and not rest[0].is_in("actions"):
        is_place = names.is_proper(rest[0]) or rest[0].is_in("determiners")
        is_journey = is_place and bool(own or when)
        actions = [f"go to {place}" for place in actions if is_journey]
    if verb.is_change:
        interval = reading.interval_of(when, context, is_change=True, tense="past")
        deadlines = [each for each in own if each.edge]
    else:
        interval, deadlines = (None, None), [*when, *own]
    actions = [infinitives.of_sentence(action, marker.predicate, phrase) for action in actions]
    actions = [reading.with_deadline(action, deadlines, context) for action in actions]
    yield from reading.statements(subject.names, marker, actions, interval, negated=verb.negated)
