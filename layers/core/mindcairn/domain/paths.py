"""Walks through the graph, and which of them best explains how a fact was reached."""

from dataclasses import dataclass

from mindcairn.domain.entities import Entity
from mindcairn.domain.facts import Literal
from mindcairn.domain.graph import Statement

HUB_DEGREE = 16


@dataclass(frozen=True, slots=True)
class Path:
    nodes: tuple[Entity | Literal, ...]
    edges: tuple[Statement, ...] = ()
    hubs: int = 0
    """A step through an entity that is joined to everything explains little, so it costs more."""

    @property
    def end(self) -> Entity | Literal:
        return self.nodes[-1]

    @property
    def cost(self) -> int:
        return len(self.edges) + self.hubs

    @property
    def rank(self) -> tuple[int, int, list[str], list[str]]:
        nodes, edges = [node.iri for node in self.nodes], [edge.id for edge in self.edges]
        return self.cost, self.hubs, nodes, edges

    def across(self, edge: Statement) -> Entity | Literal:
        return edge.object if edge.subject.iri == self.end.iri else edge.subject

    def extended(self, edge: Statement, *, to_hub: bool = False) -> "Path":
        return Path((*self.nodes, self.across(edge)), (*self.edges, edge), self.hubs + to_hub)

    def uses(self, edge: Statement) -> bool:
        return any(edge.id == used.id for used in self.edges)
