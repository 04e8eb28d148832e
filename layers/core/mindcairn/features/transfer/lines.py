"""The lines of an export. The service and the command line hold them to these same rules."""

from dataclasses import replace
from typing import Annotated, Any, Final, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from mindcairn.domain import limits, names, vocabulary
from mindcairn.domain.access import Author
from mindcairn.domain.assertions import Assertion
from mindcairn.domain.facts import is_fact_id
from mindcairn.domain.instants import parse_instant
from mindcairn.domain.names import Kind, Node
from mindcairn.domain.rules.weights import WEIGHTS
from mindcairn.engine import arguments
from mindcairn.features.admin.schemas import SettingsArguments
from mindcairn.features.notes.schemas import NoteText

FORMAT: Final = "mindcairn"
VERSION: Final = 1


def _fact_iri(text: str) -> str:
    if not is_fact_id(text.removeprefix(names.FACT_PREFIX)):
        raise ValueError("give the fact's id as it was exported")
    return text


def _property(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    if not value.strip() or len(value.encode()) > limits.NAME_BYTES:
        raise ValueError(f"a predicate needs a name, of at most {limits.NAME_BYTES} bytes")
    return {"iri": vocabulary.predicate(value).iri}


def _alias(value: Any) -> Any:
    return {"name": value} if isinstance(value, str) else value


FactIri = Annotated[str, AfterValidator(_fact_iri)]
Word = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,64}$")]
Weight = Annotated[int, Field(ge=WEIGHTS[0], le=WEIGHTS[-1])]
Confidence = Annotated[float, Field(ge=0, le=1)]
Quote = Annotated[str, arguments.at_most_bytes(limits.NOTE_BYTES, "a quote")]


class AuthorInput(arguments.Model):
    id: arguments.Reference
    name: arguments.Reference

    @property
    def author(self) -> Author:
        return Author(self.id, self.name)


class HeaderLine(arguments.Model):
    format: Literal["mindcairn"]
    version: int
    space: arguments.Reference | None = None
    exported_at: arguments.Instant | None = None
    settings: SettingsArguments | None = None

    @model_validator(mode="before")
    @classmethod
    def _check(cls, sent: Any) -> Any:
        if sent.get("version") != VERSION:
            raise ValueError(f"this Mindcairn reads version {VERSION} of the format only")
        return sent


class EndLine(arguments.Model):
    """Its absence shows that a file was cut short."""


class AliasInput(arguments.NodeInput):
    unified_at: arguments.Instant | None = None
    """Given if it was an entity of its own, whose facts are still stated under its name."""


class EntityLine(arguments.Model):
    iri: str | None = None
    name: str | None = None
    kind: Literal["Element", "Class", "Property"] | None = None
    labels: list[arguments.Label] = Field([], max_length=limits.LABELS)
    aliases: list[Annotated[AliasInput, BeforeValidator(_alias)]] = Field(
        [], max_length=limits.ALIASES
    )
    scope: list[arguments.Layer] | None = Field(None, max_length=limits.LAYERS_PER_ENTITY)
    weight: Weight = 0

    @property
    def node(self) -> Node:
        labels = [self.kind] if self.kind else self.labels
        node = arguments.NodeInput(iri=self.iri, name=self.name, labels=[*labels]).node
        return replace(node, kind=Kind(self.kind or node.kind), labels=(*self.labels,))

    @model_validator(mode="after")
    def _check(self) -> Self:
        _ = self.node
        return self


class Triple(arguments.Model):
    s: arguments.Subject
    p: Annotated[arguments.NodeInput, BeforeValidator(_property)]
    o: arguments.Object
    effective: arguments.IntervalInput | None = None
    spike: arguments.SpikeName | None = None

    @property
    def assertion(self) -> Assertion:
        iri = self.p.node.iri
        predicate = Node(iri, names.local_name(iri), Kind.PROPERTY)
        effective = self.effective.interval if self.effective else None
        return Assertion(
            self.s.node, predicate, self.o.object, arguments.spike_of(self.spike), effective
        )

    @model_validator(mode="after")
    def _check(self) -> Self:
        predicate = self.assertion.predicate
        family = vocabulary.family(predicate.iri)
        if not predicate.name.strip("/ "):
            raise ValueError("p: a predicate needs a name")
        if family is vocabulary.Family.SYSTEM:
            raise ValueError(f"p: {predicate.name} is reserved")
        return self


class Link(Triple):
    """Names a fact by what it says. Its old id only tells it from others that said the same."""

    id: FactIri
    retired_at: arguments.Instant | None = None


class PlainFactLine(Triple):
    """A fact with no history, which is asserted as `write` would."""

    scope: arguments.LayerList | None = None
    origin: arguments.Reason | None = None

    @model_validator(mode="after")
    def _check_interval(self) -> Self:
        predicate = self.assertion.predicate
        if self.effective and vocabulary.family(predicate.iri) is not vocabulary.Family.ORDINARY:
            raise ValueError(f"effective: a fact of {predicate.name} takes no interval")
        return self


class ChangeInput(arguments.Model):
    at: arguments.Instant
    episode: Word
    tool: Word
    author: AuthorInput
    added: arguments.LayerList = Field([])
    removed: arguments.LayerList = Field([])
    left: arguments.LayerList | None = None
    successor: Link | None = None
    reason: arguments.Reason | None = None


class SourceInput(arguments.Model):
    proposal: arguments.Reference
    note: arguments.Reference | None = None
    quote: Quote | None = None
    confidence: Confidence = 1.0


class FactLine(Link):
    scope: arguments.LayerList = Field([])
    weight: Weight = 0
    changes: list[ChangeInput] = Field(min_length=1)
    supersedes: list[Link] = Field([])
    contradicts: list[Link] = Field([], max_length=limits.ALTERNATIVES)
    sources: list[SourceInput] = Field([], max_length=limits.BATCH)

    @property
    def links(self) -> list[Link]:
        successors = (change.successor for change in self.changes if change.successor)
        return [*self.supersedes, *self.contradicts, *successors]

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        times = [parse_instant(change.at) for change in self.changes]
        if (
            times != sorted(times)
            or parse_instant(self.retired_at or self.changes[0].at) < times[0]
        ):
            raise ValueError("changes must be in order of time, and begin before retiredAt")
        return self


class NoteLine(NoteText):
    id: arguments.Reference | None = None
    scope: arguments.LayerList | None = None
    author: AuthorInput | None = None
    recorded_at: arguments.Instant | None = None
    position: int = Field(0, ge=0, lt=limits.NOTES)
    forgotten_at: arguments.Instant | None = None
    forgotten_because: arguments.Reason | None = None
    near_copy_of: arguments.Reference | None = None
    extract: bool = False
    version: int = Field(0, ge=0, lt=10**9)
    updated_at: arguments.Instant | None = None


class VersionLine(arguments.Model):
    """What a note said before an update."""

    note: arguments.Reference
    version: int = Field(ge=0, lt=10**9)
    content: arguments.Content
    author: AuthorInput
    tags: arguments.Tags | None = None
    metadata: arguments.Metadata | None = None
    expires_at: arguments.Instant | None = None
    updated_at: arguments.Instant | None = None


class ClaimInput(Triple):
    contradicts: bool = False

    @property
    def assertion(self) -> Assertion:
        return replace(super().assertion, contradicts=self.contradicts)


class EvidenceInput(arguments.Model):
    author: AuthorInput
    note: arguments.Reference | None = None
    quote: Quote | None = None
    confidence: Confidence = 1.0


class DecisionInput(arguments.Model):
    author: AuthorInput
    at: arguments.Instant
    reason: arguments.Reason | None = None
    facts: list[Link] = Field([], max_length=limits.BATCH)


class RevisionInput(arguments.Model):
    """The rest of a revision is its proposal's one fact, one target and reason."""

    spike: arguments.SpikeName | None = None
    replaces_effective: bool = False


class ProposalLine(arguments.Model):
    id: arguments.Reference
    status: Literal["open", "accepted", "rejected", "dismissed", "withdrawn"]
    tool: Literal["write", "revise", "withdraw"] = "write"
    scope: arguments.LayerList | None = None
    facts: list[ClaimInput] = Field([], max_length=limits.BATCH)
    targets: list[Link] = Field([], max_length=limits.BATCH)
    revision: RevisionInput | None = None
    reason: arguments.Reason | None = None
    evidence: list[EvidenceInput]
    opened_at: arguments.Instant
    decision: DecisionInput | None = None

    @property
    def links(self) -> list[Link]:
        return [*self.targets, *(self.decision.facts if self.decision else ())]

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.status == "open") != (self.decision is None):
            raise ValueError("a proposal has a decision unless it is open")
        counts = len(self.facts), len(self.targets)
        fits = {
            "write": counts[0] > 0 and (counts[1] == 0 or counts[0] == 1),
            "revise": counts == (1, 1),
            "withdraw": counts[0] == 0 and counts[1] > 0,
        }
        if not fits[self.tool] or (self.tool == "revise") != (self.revision is not None):
            raise ValueError(f"these facts, targets and revision are not those of a {self.tool}")
        return self


Line = (
    HeaderLine
    | EntityLine
    | NoteLine
    | VersionLine
    | ProposalLine
    | FactLine
    | PlainFactLine
    | EndLine
)
