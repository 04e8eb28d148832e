"""Arguments and replies of `recall` and `recall_semantic`."""

from typing import Any, Literal, NotRequired, Self

from pydantic import Field, field_validator, model_validator
from pydantic.alias_generators import to_camel
from typing_extensions import TypedDict

from mindcairn.domain import limits
from mindcairn.domain.names import Kind, canonical
from mindcairn.engine import arguments, views

Mode = Literal["text", "iris", "labels", "catalog", "around", "history", "semantic"]

_SELECTORS: tuple[Mode, ...] = ("text", "iris", "labels", "around", "history")
_MODES_OF_OPTION: dict[str, tuple[Mode, ...]] = {
    "hops": ("iris",),
    "known_at": ("iris",),
    "p": ("around",),
    "depth": ("around",),
    "direction": ("around",),
    "effective_at": ("text", "iris", "labels", "around"),
    "cursor": ("iris", "labels", "catalog", "history"),
}


class RecallArguments(arguments.Scoped):
    text: arguments.QueryText | None = Field(None, description="Keywords.")
    iris: list[arguments.Reference] | None = Field(
        None, min_length=1, max_length=limits.BATCH, description="Entities, by name or IRI."
    )
    labels: list[arguments.Name] | None = Field(
        None, min_length=1, max_length=limits.LABELS, description="Property lists the predicates."
    )
    around: arguments.Reference | None = Field(
        None, description="Entity to walk from, by p, depth, direction."
    )
    history: arguments.Reference | None = Field(None, description="Entity or fact IRI.")
    hops: int = Field(0, ge=0, le=1)
    p: list[arguments.Predicate] | None = Field(None, min_length=1, max_length=limits.LABELS)
    depth: int = Field(1, ge=1, le=3)
    direction: Literal["both", "outgoing", "incoming"] = "both"
    effective_at: arguments.Instant | None = Field(
        None, description="Only facts that held at this time."
    )
    known_at: arguments.Instant | None = Field(
        None, description="With iris: what was believed then."
    )
    limit: arguments.Limit = 20
    cursor: arguments.Cursor | None = None

    @property
    def mode(self) -> Mode:
        if self.labels and set(self.labels) <= {Kind.CLASS, Kind.PROPERTY}:
            return "catalog"
        return next(mode for mode in _SELECTORS if getattr(self, mode) is not None)

    @property
    def filters(self) -> dict[str, Any]:
        """An entity goes by many names, so its own cursors are marked where it is looked up."""
        by_name = {"iris": None, "history": None, "hops": None}
        return super().filters | by_name | {"mode": self.mode}

    @field_validator("text", "around", "history", mode="before")
    @classmethod
    def _blank_is_absent(cls, value: Any) -> Any:
        return None if isinstance(value, str) and not value.strip() else value

    @model_validator(mode="after")
    def _check(self) -> Self:
        if sum(getattr(self, selector) is not None for selector in _SELECTORS) != 1:
            raise ValueError(f"give exactly one of {', '.join(_SELECTORS)}")
        for option, modes in _MODES_OF_OPTION.items():
            if option in self.model_fields_set and self.mode not in modes:
                raise ValueError(f"{to_camel(option)} goes only with {' or '.join(modes)}")
        iris = self.iris or []
        if len(set(map(canonical, iris))) < len(iris):
            raise ValueError("iris must be distinct")
        if self.cursor is not None and len(iris) > 1:
            raise ValueError("cursor goes with one entity in iris, not several")
        entities = filter(None, [*iris, self.around])
        if any(arguments.HandleInput(iri=each).fact_id for each in entities):
            raise ValueError("iris and around take entities; give a fact's IRI as history")
        return self


class SemanticArguments(arguments.Scoped):
    text: arguments.QueryText
    labels: list[arguments.Name] = Field([], max_length=limits.LABELS)
    effective_at: arguments.Instant | None = None
    limit: arguments.Limit = 20

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(set(self.labels)) < len(self.labels):
            raise ValueError("labels must be distinct")
        return self


class LookupView(TypedDict):
    iri: str
    found: bool
    node: NotRequired[views.NodeView]
    facts: list[views.FactView]
    truncated: bool
    nextCursor: NotRequired[str]


EdgeView = TypedDict("EdgeView", {"iri": NotRequired[str], "from": str, "p": str, "to": str})
LinkView = TypedDict("LinkView", {"iri": str, "from": str, "to": str, "reason": str | None})


class PathView(TypedDict):
    nodes: list[str]
    edges: list[EdgeView]


class AboutView(TypedDict):
    node: views.NodeView
    about: str
    rank: str
    relationship: views.RelationshipView
    effectiveWeight: int


class RevisionView(TypedDict):
    replacement: views.HandleView
    previous: views.HandleView
    scope: list[str]
    episode: views.EpisodeView
    supersedes: LinkView
    author: str
    authorId: str


class WithdrawalView(TypedDict):
    target: views.HandleView
    scope: list[str]
    episode: views.EpisodeView
    reason: str | None
    author: str
    authorId: str


_Start = TypedDict("_Start", {"from": str}, total=False)


class RecallReply(views.Reply, _Start, total=False):
    mode: Mode
    scope: list[str] | None
    facts: list[views.FactView]
    nodes: list[views.NodeView]
    paths: list[PathView]
    about: list[AboutView]
    lookups: list[LookupView]
    revisions: list[RevisionView]
    revisionsTruncated: bool
    withdrawals: list[WithdrawalView]
    truncated: bool
    nextCursor: str
    matchingNotes: int
    degraded: list[str]
    handles: views.Handles
