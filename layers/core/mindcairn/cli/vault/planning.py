"""Decides what brings a space up to date with a vault.

The state of the sync is the space itself: each note and fact names the file that gave it. So
there is nothing on this machine to lose, and a sync that was cut off anywhere can be run again.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from pathlib import PurePosixPath

from mindcairn.cli.formats.files import Entry, Json
from mindcairn.cli.vault.pages import Vault, is_excluded, stem
from mindcairn.cli.vault.reading import Said
from mindcairn.domain.names import Node
from mindcairn.domain.rules.asserting import Assertion
from mindcairn.shapes.lines import EntityLine, Triple

REASON = "Its file has changed or is gone."


@dataclass
class Given:
    """What one file has put into the space, in all its versions."""

    notes: list[Json] = field(default_factory=list)
    facts: list[Json] = field(default_factory=list)


@dataclass
class Plan:
    erase: list[Given] = field(default_factory=list)
    unname: list[str] = field(default_factory=list)
    """The entities of hidden pages, to be erased if no fact is left at them."""
    withdraw: list[Json] = field(default_factory=list)
    describe: list[Entry] = field(default_factory=list)
    remember: list[Entry] = field(default_factory=list)
    forget: list[Json] = field(default_factory=list)
    files: Counter[str] = field(default_factory=Counter)


class Planner:
    def __init__(self, origin: str, exported: Iterable[Json]) -> None:
        """`exported` are the space's entities, and its notes and facts of this origin."""
        self._origin = origin
        self._given: defaultdict[str, Given] = defaultdict(Given)
        self._entities: dict[str, Json] = {}
        for line in exported:
            self._learn(line)

    def _learn(self, line: Json) -> None:
        if line["type"] == "entity":
            self._entities |= {each["iri"]: line for each in (line, *line.get("aliases", ()))}
        elif line["type"] == "note" and "digest" in line.get("metadata", ()):
            self._given[line["source"].removeprefix(self._origin)].notes.append(line)
        elif line["type"] == "fact":
            self._given[line["changes"][0]["reason"].removeprefix(self._origin)].facts.append(line)

    def plan(self, vault: Vault, pages: dict[str, Said]) -> Plan:
        plan = Plan(files=Counter(skipped=len(vault.hidden)))
        hidden_names = {PurePosixPath(path).name for path in vault.hidden}
        for path in sorted(self._given.keys() - pages.keys()):
            given = self._given[path]
            # By name too, since moving a file into an excluded folder is how people hide one.
            if PurePosixPath(path).name in hidden_names or is_excluded(vault, path):
                plan.erase.append(given)
                plan.files["erased"] += 1
            elif _current(given.facts) or _live(given.notes):
                plan.withdraw += _current(given.facts)
                plan.forget += _live(given.notes)
                plan.files["removed"] += 1
        plan.unname = self._names_of_hidden(vault, pages, plan.erase)
        stale = {path: self._stale(path, said) for path, said in pages.items()}
        plan.withdraw += chain(*stale.values())
        # What goes with one file may be said by another too, which must then say it again.
        erased = {_claim_of(fact) for given in plan.erase for fact in given.facts}
        lost = erased | set(map(_claim_of, plan.withdraw))
        for path in pages if erased else ():
            given = self._given[path]
            given.facts = [fact for fact in given.facts if _claim_of(fact) not in erased]
        plan.describe += self._endangered(pages, plan.erase)
        for path, said in pages.items():
            is_changed = self._plan_page(plan, path, said, lost) or stale[path]
            is_known = self._given[path] != Given()
            plan.files[("changed" if is_known else "new") if is_changed else "unchanged"] += 1
        # Entities first: a link to an alias that is not known yet would make an entity of it.
        plan.describe.sort(key=lambda entry: entry.line["type"] != "entity")
        return plan

    def _endangered(self, pages: dict[str, Said], erased: list[Given]) -> list[Entry]:
        """An entity goes with its last fact, so the page that describes it must say it again."""
        ends = (fact[end].get("iri") for given in erased for fact in given.facts for end in "so")
        roots = {self._entities[iri]["iri"] for iri in ends if iri in self._entities}
        described = ((path, said.entity) for path, said in pages.items() if said.entity)
        return [Entry(path, each) for path, each in described if _entity(each).node.iri in roots]

    def _names_of_hidden(
        self, vault: Vault, pages: dict[str, Said], erased: list[Given]
    ) -> list[str]:
        """Only names that the space has already, and that no other page uses."""
        titles = {note["metadata"]["title"] for given in erased for note in given.notes}
        names = {Node.of(name).iri for name in (*titles, *map(stem, vault.hidden)) if name}
        if names := names & self._entities.keys():
            names -= {Node.of(said.entity["name"]).iri for said in pages.values() if said.entity}
            objects = (self._wanted(fact)["o"] for said in pages.values() for fact in said.facts)
            names -= {each.get("iri") for each in objects}
        return sorted(iri for iri in names if self._entities[iri]["iri"] == iri)

    def _stale(self, path: str, said: Said) -> list[Json]:
        if self._is_synced(path, said):
            return []
        wanted = list(map(self._wanted, said.facts))
        facts = _current(self._given[path].facts)
        return [fact for fact in facts if not any(_is_same(each, fact) for each in wanted)]

    def _plan_page(self, plan: Plan, path: str, said: Said, lost: set[str]) -> bool:
        given, origin = self._given[path], self._origin + path
        is_synced = self._is_synced(path, said)
        lines = [said.entity] if said.entity and not is_synced and self._lacks(said.entity) else []
        # What someone else has withdrawn or corrected since is not asserted again.
        held = [f for f in given.facts if "retiredAt" not in f or not _was_dropped(f)]
        for fact in said.facts:
            wanted = self._wanted(fact)
            is_due = not is_synced or _claim_of(wanted) in lost
            if is_due and not any(_is_same(wanted, each) for each in held):
                lines.append(fact | {"origin": origin})
        outdated = [n for n in _live(given.notes) if n["metadata"]["digest"] != said.digest]
        notes = [] if is_synced else list(self._notes(path, said))
        plan.describe += (Entry(path, line) for line in lines)
        plan.remember += (Entry(path, line) for line in notes)
        plan.forget += outdated
        return bool(lines or notes or outdated)

    def _is_synced(self, path: str, said: Said) -> bool:
        """Notes are sent last, so they vouch for the rest. One that someone forgot still counts."""
        notes = (n for n in self._given[path].notes if n.get("forgottenBecause") != REASON)
        parts = {n["metadata"]["part"] for n in notes if n["metadata"]["digest"] == said.digest}
        return len(parts) == len(said.notes) > 0

    def _notes(self, path: str, said: Said) -> Iterator[Json]:
        # A file that comes back as it was must differ from its own forgotten note.
        before = (n for n in self._given[path].notes if n["metadata"]["digest"] == said.digest)
        returns = sum(note.get("forgottenBecause") == REASON for note in before)
        title = said.entity and said.entity["name"]
        for part, note in enumerate(said.notes):
            metadata = {"title": title, "digest": said.digest, "part": part, "returns": returns}
            yield note | {"source": self._origin + path, "metadata": metadata}

    def _lacks(self, entity: Json) -> bool:
        line = _entity(entity)
        known = self._entities.get(line.node.iri)
        aliases = {Node.of(alias, labels=(line.node.kind,)).iri for alias in entity["aliases"]}
        has_labels = known and {*known.get("labels", ()), known["kind"]} >= set(line.labels)
        return not (has_labels and aliases <= self._entities.keys())

    def _wanted(self, fact: Json) -> Json:
        """A page's fact as the space would state it, under the names that aliases lead to."""
        said = _assertion(fact)
        ends = {
            name: {"iri": self._entities.get(end.iri, {"iri": end.iri})["iri"]}
            for name, end in (("s", said.subject), ("o", said.object))
            if isinstance(end, Node)
        }
        return fact | ends


def _current(facts: list[Json]) -> list[Json]:
    return [fact for fact in facts if "retiredAt" not in fact]


def _live(notes: list[Json]) -> list[Json]:
    return [note for note in notes if "forgottenAt" not in note]


def _was_dropped(fact: Json) -> bool:
    return bool(fact["changes"][-1].get("reason") == REASON)


def _entity(entity: Json) -> EntityLine:
    return EntityLine.model_validate({k: v for k, v in entity.items() if k != "type"})


def _assertion(fact: Json) -> Assertion:
    return Triple.model_validate({k: fact.get(k) for k in ("s", "p", "o", "effective")}).assertion


def _claim_of(fact: Json) -> str:
    said = _assertion(fact)
    parts = (said.subject, said.predicate, said.object)
    return json.dumps([*(part.iri for part in parts), repr(said.effective)])


def _is_same(wanted: Json, held: Json) -> bool:
    """Layers count as the file first gave them: `place` may have moved the fact since."""
    first_layers = set(held["changes"][0].get("added", ()))
    has_layers = "scope" not in wanted or set(wanted["scope"]) == first_layers
    return has_layers and _claim_of(wanted) == _claim_of(held)
