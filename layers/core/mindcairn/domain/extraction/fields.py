"""Fields ("Owner: Ines"), and the items of a list of tasks or decisions."""

from dataclasses import dataclass

import regex

from mindcairn.domain.extraction import dates
from mindcairn.domain.extraction.inflection import base_of
from mindcairn.domain.extraction.lexicon import Lexicon, Marker, any_of, word_list
from mindcairn.domain.extraction.vocabulary import Shape, meaning
from mindcairn.domain.patterns import on_first_use

_LABEL = on_first_use(
    r"(?<label>[^:：,，.。!?]{1,40}?)[*_ ]{0,3}(?:：|::?(?=[*_\s]|\p{Han}|$))[*_\s]*+"
)
_LINK = on_first_use(
    r"\[\[([^\[\]|#]{1,200}+)[^\[\]]{0,200}+\]\]|\[([^\[\]]{1,200}+)\]\([^()]{0,500}+\)"
)
_SEPARATOR = on_first_use(r"(?:,? and |, |[、，;；]| & )(?![^\[\]]{0,200}+\]\])")
_SOURCE = on_first_use(r"[a-z][\w.\[\]-]*+|.+ [a-z]+(?:[^s]s|ed)|\w+(?:Error|Exception)")
_BLANK = on_first_use(r"\W*+|(?:none|nothing|nobody|tb[acd]|to be \w+ed)\b.*|not? .+ yet")
_MAX_TITLE_WORDS = 5


def _both(name: str) -> frozenset[str]:
    return word_list("en", name) | word_list("zh", name)


_TITLE_LEAD = on_first_use(
    rf"(?i)^{any_of(_both('title_leads'))}(?:(?<=\p{{Han}})| (?:the |our )?)"
)
_GREETING = on_first_use(rf"(?i){any_of(_both('greetings'))}(?![a-z-])")
_REMARK = on_first_use(r" ?[(（][^()（）]*+[)）]\.?$")


@dataclass(frozen=True)
class Field:
    label: str
    value: str

    @property
    def key(self) -> str:
        return key_of(self.label)

    @property
    def names_subject(self) -> bool:
        """Whether it says what the fields after it are about, as "Service: Billing" does."""
        return self.key in _both("subject_labels")

    @property
    def is_blank(self) -> bool:
        value = plain(self.value).casefold()
        return value in _both("blanks") or bool(_BLANK.fullmatch(value))

    @property
    def items(self) -> list[str]:
        return _SEPARATOR.split(_REMARK.sub("", self.value))

    @property
    def is_machines_turn(self) -> bool:
        return self.key in _both("machine_labels")

    @property
    def quotes_a_source(self) -> bool:
        """Whether the words are another's, as after "The wiki states:" or a log's "kernel:"."""
        is_source = _SOURCE.fullmatch(self.label)
        return bool(is_source) and not (is_section(self.label) or self.key in _both("openers"))

    @property
    def is_users_turn(self) -> bool:
        return self.key in _both("user_labels")


def field_of(text: str) -> Field | None:
    match = _LABEL.match(text)
    return Field(plain(match["label"]), text[match.end() :]) if match else None


def inline_title(text: str) -> tuple[str, str] | None:
    """The title and the field of "Billing — Owner: Ines"."""
    match = regex.fullmatch(r"([^:：]{1,60}?)(?: [-–—|] |: )([^:：]{1,30}+[:：].+)", text)
    return (match[1], match[2]) if match else None


def key_of(label: str) -> str:
    return plain(label.rstrip("*:： ")).casefold().removeprefix("rel_").replace("_", " ")


def marker_of(key: str, lexicon: Lexicon) -> Marker | None:
    """What a label signals: it is a noun ("owner") or a verb ("depends on", "owned by")."""
    first, space, rest = key.partition(" ")
    verb = f"{base}{space}{rest}" if (base := base_of(first)) else f"be {key}"
    return lexicon.added.get(key) or lexicon.noun(key) or lexicon.verbs.get(verb)


def heads_actions(marker: Marker | None) -> bool:
    return marker is not None and meaning(marker.predicate).shape is Shape.ACTION


def subject_of(title: str) -> str | None:
    """The thing that a title names, if it names one and is not "Notes" or a sentence."""
    if field := field_of(title):
        if field.value and not field.names_subject:
            return None
        title = field.value or field.label
    name = _REMARK.sub("", _TITLE_LEAD.sub("", plain(title)))
    words = name.casefold().split()
    is_generic = (
        is_section(name)
        or _GREETING.match(name)
        or any(word in word_list("en", "function_words") - {"and"} for word in words[1:])
    )
    is_prose = (
        regex.search(r"[,!?，。！？]|\.$|\p{Han}{13}", title) or len(words) > _MAX_TITLE_WORDS
    )
    if is_generic or is_prose or dates.find(name) or not regex.search(r"\p{L}", name):
        return None
    return None if words[0] in word_list("en", "pronouns") or name[0] in "我你他她这那" else name


def is_section(title: str) -> bool:
    """Whether a title is a part of a document ("Details") and leaves its subject as it was."""
    name = key_of(title)
    if not any(map(str.isalnum, name)):
        return True  # a rule, or the edge of front matter
    last_word = name.rpartition(" ")[2]
    return last_word in word_list("en", "sections") or name.endswith(
        tuple(word_list("zh", "sections"))
    )


def plain(text: str) -> str:
    """The words without their links and emphasis."""
    unlinked = _LINK.sub(lambda link: link[1] or link[2], text)
    return regex.sub(r"\*\*|`", "", unlinked).strip(" \t*_\"'“”.。!！").removeprefix("@")
