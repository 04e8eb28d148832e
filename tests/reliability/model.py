"""What one space should hold. It follows the specification, and imports nothing of the service.

Layers are sets, and the empty set is global. A scope is a set too, or None if it was left out.
"""

import pickle
from dataclasses import dataclass, field

GLOBAL = frozenset()
UNSPECIFIED = "unspecified"  # The spike of two facts that `unify` made one.


class Refused(Exception):
    def __init__(self, reason="precondition_failed"):
        self.reason = reason


@dataclass(eq=False)
class Entity:
    layers: frozenset
    weight: int = 0


@dataclass(eq=False)
class Fact:
    s: str
    p: str
    o: str
    """An entity's name, or a literal's value in quotes."""
    since: str | None
    layers: frozenset
    spike: str | None = None
    weight: int = 0
    is_current: bool = True
    is_merged: bool = False
    has_all_twins: bool = True
    """False once one of the facts merged into it may have left, with its weight and its handle."""
    is_from_a_note: bool = False
    """A key that writes it again vouches for it, which is a change that no lookup shows."""
    handles: set = field(default_factory=set)

    @property
    def identity(self):
        return self.s, self.p, self.o, self.since


@dataclass(eq=False)
class Note:
    content: str
    layers: frozenset
    is_forgotten: bool = False
    is_gone: bool = False
    """Expired or erased."""
    metadata: dict = field(default_factory=dict)
    conversation: str | None = None
    said_at: str | None = None
    has_made_claims: bool = False
    """The model does not know which facts would go with it if it were erased."""

    @property
    def is_live(self):
        return not (self.is_forgotten or self.is_gone)


@dataclass
class Outcome:
    changed: bool
    facts: list = field(default_factory=list)
    """Those whose handles the reply gives."""


def merged(ours, theirs):
    return ours | theirs if ours and theirs else GLOBAL


def sees(scope, record):
    return scope is None or not record.layers or bool(record.layers & scope)


def may_change(scope, fact):
    return scope is None or bool(fact.layers & scope) or fact.layers == scope == GLOBAL


def object_of(value):
    return value if isinstance(value, str) else f'"{value["value"]}"'


@dataclass
class Space:
    """A method that raises `Refused` may leave it half changed, so it is called on a copy."""

    entities: dict = field(default_factory=dict)
    aliases: dict = field(default_factory=dict)
    facts: list = field(default_factory=list)
    notes: dict = field(default_factory=dict)
    history: set = field(default_factory=set)
    """The two ends of every fact that there has been, undone ones too."""

    def copy(self):
        return pickle.loads(pickle.dumps(self))  # As `deepcopy`, in a fifth of the time.

    def resolve(self, name):
        return self.aliases.get(name, name)

    def entity(self, name, scope=None):
        entity = self.entities.get(self.resolve(name))
        return entity if entity and sees(scope, entity) else None

    def visible(self, scope=None):
        return [
            fact
            for fact in self.facts
            if fact.is_current and all(sees(scope, each) for each in (fact, *self._ends(fact)))
        ]

    def touching(self, name, scope=None):
        return [fact for fact in self.visible(scope) if self.resolve(name) in (fact.s, fact.o)]

    def served(self, scope=None):
        return {id_: note for id_, note in self.notes.items() if note.is_live and sees(scope, note)}

    def homes(self, scope=None):
        """The notes that say where the user lives, in the order in which that was said."""
        said = [each for each in self.served(scope).items() if each[1].content.startswith("I live")]
        return dict(sorted(said, key=lambda each: each[1].said_at))

    def former_homes(self, scope=None):
        homes = self.homes(scope)
        present = homes and [*homes.values()][-1].content
        return {id_ for id_, note in homes.items() if note.content != present}

    def write(self, facts, scope=None):
        before = self._summary()
        written = [
            self._assert(
                (each["s"], each["p"], object_of(each["o"]), each.get("effective", {}).get("from")),
                each.get("spike"),
                scope,
            )
            for each in facts
        ]
        return Outcome(self._summary() != before, written)

    def revise(self, target, replacement, scope=None):
        old = self._target(target, scope)
        if not may_change(scope, old):
            raise Refused
        identity = (old.s, old.p, self.resolve(object_of(replacement)), old.since)
        if identity == old.identity:
            return Outcome(False, [old])
        layers = old.layers if scope is None else scope
        self._subtract(old, scope)
        return Outcome(True, [self._assert(identity, old.spike, layers)])

    def withdraw(self, target=None, subject=None, p=None, scope=None):
        if target:
            selected = [self._target(target, scope)]
        else:
            name = self.resolve(subject)
            selected = [f for f in self.visible(scope) if f.s == name and p in (None, f.p)]
        mutable = [fact for fact in selected if may_change(scope, fact)]
        if selected and not mutable:
            raise Refused
        for fact in mutable:
            self._subtract(fact, scope)
        return Outcome(bool(mutable), mutable)

    def judge(self, ratings, scope=None):
        for target, rating in zip(self._targets(ratings, scope), ratings, strict=True):
            target.weight += 1 if rating["mode"] == "strengthen" else -1
        return Outcome(True)

    def place(self, edits, scope=None):
        before = self._summary()
        for target, edit in zip(self._targets(edits, scope), edits, strict=True):
            target.layers = target.layers.difference(edit["remove"]).union(edit["add"])
        for fact in self.visible():
            if any(
                end.layers and not GLOBAL < fact.layers <= end.layers for end in self._ends(fact)
            ):
                raise Refused
        return Outcome(self._summary() != before)

    def unify(self, source, target):
        gone, kept = self._target(source, None), self._target(target, None)
        if gone is kept:
            raise Refused("invalid_input")
        source, target = self.resolve(source), self.resolve(target)
        kept.layers, kept.weight = merged(kept.layers, gone.layers), kept.weight + gone.weight
        del self.entities[source]
        self.aliases = {name: target if to == source else to for name, to in self.aliases.items()}
        self.aliases[source] = target
        survivors = {}
        for fact in self.visible():
            fact.is_current = {fact.s, fact.o} != {source, target}
            fact.s, fact.o = self.resolve(fact.s), self.resolve(fact.o)
            if fact.is_current and (twin := survivors.setdefault(fact.identity, fact)) is not fact:
                twin.layers = merged(twin.layers, fact.layers)
                twin.weight += fact.weight
                twin.is_merged = True
                twin.is_from_a_note |= fact.is_from_a_note
                twin.has_all_twins &= fact.has_all_twins
                twin.spike = twin.spike if twin.spike == fact.spike else UNSPECIFIED
                twin.handles |= fact.handles
                self.facts.remove(fact)
        return Outcome(True)

    def remember(self, ids, texts, scope=None, conversation=None, occurredAt=None, **_):  # noqa: N803
        assert len(ids) == len(texts), f"{texts} were new, and {len(ids)} notes were stored."
        said = [id_ for id_, note in self.notes.items() if note.conversation == conversation]
        if ids[0] in self.notes:  # Only the same words, with nothing said in between, are folded.
            earlier = self.notes[ids[0]]
            is_resent = ids == said[-1:] and [earlier.content] == texts and earlier.is_live
            assert is_resent, f"Promise 10: {texts} was folded into {earlier}."
            return Outcome(False)
        for id_, text in zip(ids, texts, strict=True):
            self.notes[id_] = Note(
                text, scope or GLOBAL, conversation=conversation, said_at=occurredAt
            )
        return Outcome(True)

    def update_note(self, id, content, metadata):
        if not self.notes[id].is_live:
            raise Refused("not_found" if self.notes[id].is_gone else "precondition_failed")
        note = self.notes[id]
        note.content, note.metadata, note.has_made_claims = content, metadata, True
        return Outcome(True)

    def forget(self, id):
        if self.notes[id].is_gone:
            raise Refused("not_found")
        was_forgotten, self.notes[id].is_forgotten = self.notes[id].is_forgotten, True
        return Outcome(not was_forgotten)

    def undo(self, before, tool):
        """Of the latest change, which `tool` made to the space `before`."""
        self.facts, self.aliases, self.notes = before.facts, before.aliases, before.notes
        if tool not in ("write", "revise"):  # Their entities stay in the layers they were drawn to.
            self.entities = before.entities

    def erase(self, entity):
        if not self.entity(entity):
            raise Refused("not_found")
        name = self.resolve(entity)
        history = {frozenset(map(self.resolve, ends)) for ends in self.history}
        self.history = {ends for ends in history if name not in ends}
        gone = set().union(*history) - set().union(*self.history)
        self.facts = [f for f in self.facts if name not in map(self.resolve, (f.s, f.o))]
        self.entities = {name: each for name, each in self.entities.items() if name not in gone}
        self.aliases = {name: to for name, to in self.aliases.items() if to not in gone}
        return Outcome(True)

    def _assert(self, identity, spike, scope):
        s, p, o, since = identity
        identity = (self.resolve(s), p, self.resolve(o), since)
        fact = next((each for each in self.visible() if each.identity == identity), None)
        if fact is None:
            scope = scope or GLOBAL
            self.facts.append(fact := Fact(*identity, scope))
            self.history.add(frozenset((fact.s, fact.o)))
        fact.spike = spike or fact.spike
        if scope is not None:
            for name in (fact.s, fact.o):
                if not name.startswith('"'):
                    self.entities.setdefault(name, Entity(scope))
            for record in (fact, *self._ends(fact)):
                record.layers = merged(record.layers, scope)
        return fact

    def _subtract(self, fact, scope):
        if scope is not None and fact.layers - scope:
            fact.layers -= scope
            fact.has_all_twins &= not fact.is_merged
        else:
            fact.is_current = False

    def _targets(self, items, scope):
        """A racing `unify` can make two of them one."""
        targets = [self._target(item["target"], scope) for item in items]
        if len({id(each) for each in targets}) < len(targets):
            raise Refused("invalid_input")
        return targets

    def _target(self, handle, scope):
        facts = (fact for fact in self.visible(scope) if handle in fact.handles)
        if found := next(facts, None) or self.entity(handle, scope):
            return found
        raise Refused

    def _ends(self, fact):
        return [self.entities[name] for name in (fact.s, fact.o) if name in self.entities]

    def _summary(self):
        facts = [(fact.layers, fact.spike) for fact in self.visible()]
        return facts, {name: entity.layers for name, entity in self.entities.items()}
