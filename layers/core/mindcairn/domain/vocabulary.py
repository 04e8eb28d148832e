"""The built-in classes and the predicates that have a meaning of their own."""

from enum import Enum, auto

from mindcairn.domain.names import Kind, Node, local_name, mint


class Family(Enum):
    ORDINARY = auto()
    SCHEMA = auto()
    EVIDENCE = auto()
    CONTEXT = auto()
    SYSTEM = auto()


_RESERVED = {
    "INSTANCE_OF": Family.SCHEMA,
    "SUBCLASS_OF": Family.SCHEMA,
    "SUBPROPERTY_OF": Family.SCHEMA,
    "DOMAIN": Family.SCHEMA,
    "RANGE": Family.SCHEMA,
    "EVIDENCE_FOR": Family.EVIDENCE,
    "DERIVED_FROM": Family.EVIDENCE,
    "SUPPORTS": Family.EVIDENCE,
    "ABOUT": Family.CONTEXT,
    "CONTRADICTS": Family.SYSTEM,
    "SUPERSEDES": Family.SYSTEM,
}

_CLASSES = [Node(mint(kind, Kind.CLASS), kind.value, Kind.CLASS) for kind in Kind]
_PROPERTIES = {name: Node(mint(name, Kind.PROPERTY), name, Kind.PROPERTY) for name in _RESERVED}
BUILT_INS = {node.iri: node for node in (*_CLASSES, *_PROPERTIES.values())}
ABOUT = _PROPERTIES["ABOUT"]

_FAMILIES = {_PROPERTIES[name].iri: family for name, family in _RESERVED.items()}


def predicate(text: str) -> Node:
    """The property that a caller means. A reserved name is the built-in, in any namespace."""
    iri = Node.of(text, labels=(Kind.PROPERTY,)).iri
    name = local_name(iri)
    return _PROPERTIES.get(name) or Node(iri, name, Kind.PROPERTY)


def family(predicate_iri: str) -> Family:
    return _FAMILIES.get(predicate_iri, Family.ORDINARY)


def is_schema_level(predicate_name: str, subject: Kind, object_: Kind | None) -> bool:
    """Whether a fact describes the vocabulary itself, and so belongs to every layer."""
    match predicate_name:
        case "SUBCLASS_OF" | "SUBPROPERTY_OF":
            return True
        case "INSTANCE_OF":
            return object_ in (Kind.CLASS, Kind.PROPERTY)
        case "DOMAIN" | "RANGE":
            return subject is not Kind.ELEMENT
    return False
