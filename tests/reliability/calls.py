"""Strategies for every mutation, over so few names and layers that calls keep meeting."""

import hashlib
from itertools import count

from hypothesis import strategies as st

from tests.reliability.witness import NAMES, Call
from tests.support.service import fact, literal

LAYERS = ["east", "west", "north"]
PREDICATES = ["feeds", "dependsOn"]

names = st.sampled_from(NAMES)
predicates = st.sampled_from(PREDICATES)
scopes = st.sampled_from(
    [["east"], ["west"], None, ["east", "west"], ["north"], ["west", "north"], LAYERS, []]
)
_objects = st.sampled_from([*reversed(NAMES), literal("80"), literal("443")])
_SINCE_2020 = {"effective": {"from": "2020-01-01T00:00:00Z"}}
_extras = st.sampled_from([{}, {}, {}, {"spike": "Signal"}, {"spike": "Insight"}, _SINCE_2020])


def one_of(draw, values):
    """Drawn by position, because ids differ from run to run. Small numbers give the latest."""
    return list(values)[-1 - draw(st.integers(0, len(values) - 1))]


_tickets = count()


def ticket():
    """A word that no other note has."""
    return f"t{hashlib.sha256(str(next(_tickets)).encode()).hexdigest()[:12]}"


def note_about(s, o):
    return f"{s} depends on {o}. Ticket {ticket()}"


def _handle(draw, witness):
    """Mostly of a current fact; now and then of any that there has been."""
    live = {handle for each in witness.model.visible() for handle in each.handles}
    sure = {h for each in witness.model.facts if each.has_all_twins for h in each.handles}
    known = [handle for handle in witness.handles if handle in sure]
    current = [handle for handle in known if handle in live]
    return one_of(draw, current if current and draw(st.integers(0, 4)) < 4 else known)


def _targets(draw, witness):
    """A fact, some entities, or both; never one record twice."""
    entities = draw(st.lists(names, max_size=2, unique_by=witness.model.resolve))
    return [*entities, *([_handle(draw, witness)] if not entities or draw(st.booleans()) else [])]


def _write(draw, _):
    facts = [
        fact(draw(names), draw(predicates), draw(_objects), **draw(_extras))
        for _ in range(draw(st.integers(1, 4)))
    ]
    return {"facts": facts, "scope": draw(scopes)}


def _revise(draw, witness):
    return {"target": _handle(draw, witness), "replacement": draw(_objects), "scope": draw(scopes)}


def _withdraw(draw, witness):
    if draw(st.booleans()):
        return {"subject": draw(names), "p": draw(st.none() | predicates), "scope": draw(scopes)}
    return {"target": _handle(draw, witness), "scope": draw(scopes)}


def _judge(draw, witness):
    modes = st.sampled_from(["strengthen", "weaken"])
    ratings = [{"target": each, "mode": draw(modes)} for each in _targets(draw, witness)]
    return {"ratings": ratings, "scope": draw(scopes)}


def _place(draw, witness):
    layers = draw(st.lists(st.sampled_from(LAYERS), min_size=1, unique=True))
    cut = draw(st.integers(0, len(layers)))
    edit = {"add": layers[cut:], "remove": layers[:cut]}
    edits = [{"target": each, **edit} for each in _targets(draw, witness)]
    return {"edits": edits, "scope": draw(scopes)}


def _unify(draw, _):
    source, target, *_ = draw(st.permutations(NAMES))
    return {"source": source, "target": target}


def _remember(draw, _):
    s, o, *_ = draw(st.permutations(NAMES))
    return {"content": note_about(s, o), "scope": draw(scopes)}


def _update_note(draw, witness):
    s, o, *_ = draw(st.permutations(NAMES))
    metadata = {"state": draw(st.sampled_from(["open", "done"]))}
    return {
        "id": one_of(draw, witness.model.notes),
        "content": note_about(s, o),
        "metadata": metadata,
    }


_MAKERS = {
    "write": _write,
    "revise": _revise,
    "withdraw": _withdraw,
    "judge": _judge,
    "place": _place,
    "unify": _unify,
    "remember": _remember,
    "update_note": _update_note,
}
FACT_TOOLS = [tool for tool in _MAKERS if tool not in ("remember", "update_note")]


@st.composite
def calls(draw, witness, tools):
    tool = draw(st.sampled_from(tools))
    if tool in FACT_TOOLS and not any(each.has_all_twins for each in witness.model.facts):
        tool = "write"
    return Call(tool, _MAKERS[tool](draw, witness))
