"""Names and IRIs: which spellings mean the same thing."""

import hashlib
import re
import unicodedata
from dataclasses import dataclass
from enum import StrEnum
from urllib.parse import unquote

from mindcairn.domain.limits import IRI_BYTES

PREFIX = "mem:"
FACT_PREFIX = "mem:relationship/"
LITERAL_PREFIX = "mem:literal/"
EPISODE_PREFIX = "mem:episode/"
_COMPATIBLE_PREFIX = "mindreader:"

_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:")
_UNMISTAKABLE_IRI = re.compile(r"(?:mem:|mindreader:|[A-Za-z][A-Za-z0-9+.-]*://)\S+")
# A hyphen stands for a space, so a real one is escaped with the other punctuation.
_ESCAPED = re.compile(r"[\x00-\x1f!-*,\-/:-?\[-^`{-\x7f]")


class Kind(StrEnum):
    CLASS = "Class"
    PROPERTY = "Property"
    ELEMENT = "Element"

    @property
    def prefix(self) -> str:
        return f"{PREFIX}{self.lower()}/"


def fold(name: str) -> str:
    """A name's identity: NFKC, case folded, with runs of white space as one space."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return " ".join(unicodedata.normalize("NFKC", folded).split())


def is_iri(text: str) -> bool:
    return _SCHEME.match(text) is not None


def canonical(iri: str) -> str:
    if iri.startswith(_COMPATIBLE_PREFIX):
        return PREFIX + iri.removeprefix(_COMPATIBLE_PREFIX)
    return iri


def local_name(iri: str) -> str:
    if iri.startswith(PREFIX) and (name := iri.partition("/")[2]):
        return name
    return iri.rpartition("/")[2] if "/" in iri and iri[-1] != "/" else iri.partition(":")[2]


def mint(name: str, kind: Kind) -> str:
    """The IRI of a name. Vocabulary keeps its case, so that `supports` is not `SUPPORTS`."""
    if kind is Kind.ELEMENT:
        slug = _ESCAPED.sub(lambda match: f"%{ord(match[0]):02X}", fold(name))
    else:
        slug = unicodedata.normalize("NFKC", name)
    iri = kind.prefix + "-".join(slug.split())
    if len(iri.encode()) > IRI_BYTES:  # NFKC can make a name ten times as long.
        return f"{iri[:64]}~{hashlib.sha256(iri.encode()).hexdigest()[:32]}"
    return iri


def _implied_name(iri: str) -> str:
    """The name of an entity that was given none: its local name, with our escapes undone."""
    name = local_name(iri)
    unescaped = unquote(name.replace("-", " "))
    return unescaped if "%" in name and mint(unescaped, Kind.ELEMENT) == iri else name


def readings(reference: str) -> list[str]:
    """The IRIs that a caller may mean by a name or an IRI, likeliest first."""
    reference = reference.strip()
    if _UNMISTAKABLE_IRI.fullmatch(reference):
        return [canonical(reference)]
    minted = [mint(reference, kind) for kind in (Kind.ELEMENT, Kind.CLASS, Kind.PROPERTY)]
    return [canonical(reference), *minted] if is_iri(reference) else minted


@dataclass(frozen=True, slots=True)
class Node:
    """An entity as a caller describes it. It may not exist yet."""

    iri: str
    name: str
    kind: Kind = Kind.ELEMENT
    labels: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    is_named_apart: bool = False
    """It was given both a name and an IRI that the name would not mint."""

    @classmethod
    def of(
        cls,
        name: str | None = None,
        *,
        iri: str | None = None,
        labels: tuple[str, ...] = (),
        aliases: tuple[str, ...] = (),
    ) -> "Node":
        name = (name or "").strip()
        if not iri and _UNMISTAKABLE_IRI.fullmatch(name):
            iri, name = name, ""
        kind = next((kind for kind in Kind if kind in labels), Kind.ELEMENT)
        iri = canonical(iri) if iri else mint(name, kind)
        kind = next((kind for kind in Kind if iri.startswith(kind.prefix)), kind)
        is_named_apart = bool(name) and mint(name, kind) != iri
        return cls(iri, name or _implied_name(iri), kind, labels, aliases, is_named_apart)

    @property
    def alias_iris(self) -> dict[str, str]:
        """Each other name that should lead here, by its IRI."""
        others = {mint(name, self.kind): name for name in reversed(self.aliases)}
        others.pop(self.iri, None)
        return others

    @property
    def name_iri(self) -> str:
        return mint(self.name, self.kind)
