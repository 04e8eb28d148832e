"""One random history of two spaces. Each step is a call or a few, held against the model."""

import sys
import uuid
from dataclasses import replace

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule

from mindcairn.domain.instants import MINUTE, format_instant
from mindcairn.indexing.reindex import keep_index_current
from mindcairn.local.event_sources import matches
from tests.reliability import checks
from tests.reliability.calls import (
    FACT_TOOLS,
    PREDICATES,
    calls,
    names,
    one_of,
    predicates,
    scopes,
    ticket,
)
from tests.reliability.sandbox import begin_upgrade
from tests.reliability.witness import Witness
from tests.support.faults import DownProvider

# One id is a prefix of the other, and they share names and request ids. Most calls go to one.
SPACES = ["ops", "ops-2"]
KINDS = [
    *FACT_TOOLS,
    *("remember", "forget", "review", "retry", "undo", "erase", "update", "chat", "expire"),
    *("overrule", "export", "rebuild", "outage", "trespass"),
    *("write", "race", "index", "read", "move", "context", "repeat", "mem0") * 2,
]
CITIES = ["Berlin", "Munich", "Graz"]


class History(RuleBasedStateMachine):
    def __init__(self, sandbox, tally):
        super().__init__()
        self.sandbox, self.tally = sandbox, tally
        self.service, self.clock = sandbox.service, sandbox.clock
        self.memory = sandbox.begin(f"t{uuid.uuid4().hex[:12]}")
        self.witnesses = [Witness(self.memory.in_space(space)) for space in SPACES]
        self.stream = self.service.stack.emulator.table.stream
        self.records = []
        """All that the stream has carried. The indexer gets one only when a rule says so."""

    @initialize(data=st.data())
    def begin(self, data):
        for witness in self.witnesses:
            self._change(data.draw, witness, "write")

    # One rule, because Hypothesis would leave out most of several in each history.
    @rule(data=st.data(), kind=st.sampled_from([None, *KINDS]), space=st.sampled_from([0, 0, 0, 1]))
    def step(self, data, kind, space):
        if kind is None:  # The simplest step, which Hypothesis favours, costs nothing.
            return
        witness = self.witnesses[space]
        if kind in FACT_TOOLS:
            self._change(data.draw, witness, kind)
            witness.check_lookups()
        else:
            getattr(self, f"_{kind}")(data.draw, witness)
        self.tally[kind] += 1

    def teardown(self):
        """Records that were never delivered stay lost, and the sweep must make up for them."""
        self.sandbox.faults.clear()
        self.stream.clear()
        self.service.pass_time(self.clock, hours=1 / 3)
        for witness in self.witnesses:
            witness.converge(self.clock)
            if sys.exception():  # A rule has failed, or Hypothesis has cut the history short.
                continue
            witness.check_settled()
            assert witness.ask("verify")["problem"] is None
            witness.check_lookups()
            for predicate in PREDICATES:
                witness.check_text(predicate)
            for note in [*witness.model.notes][-3:]:
                witness.check_note(note)
            checks.check_export(witness.model, [*witness.pages("export", "lines")])
            checks.check_context(witness)
        self.sandbox.end(self.memory)

    # Facts

    def _change(self, draw, witness, tool):
        call = draw(calls(witness, [tool]))
        return witness.do(call.tool, **call.arguments)

    def _race(self, draw, witness):
        slow, fast = (draw(calls(witness, FACT_TOOLS)) for _ in range(2))
        witness.race(slow, fast, self.sandbox.faults)

    def _undo(self, draw, witness):
        witness.do_and_undo(draw(calls(witness, FACT_TOOLS)))
        witness.check_lookups()

    def _erase(self, draw, witness):
        self._carried()  # Held back, so that they come after the erasure if at all.
        witness.erase(draw(names), self.clock)
        witness.check_lookups()

    def _retry(self, draw, witness):
        witness.retry(one_of(draw, witness.acknowledged))
        witness.check_lookups()

    def _read(self, draw, witness):
        scope = _scope(draw)
        witness.check_lookups(scope)
        witness.check_text(draw(predicates), scope)
        if witness.model.notes:
            witness.check_note(one_of(draw, witness.model.notes), scope)

    # Notes

    def _remember(self, draw, witness):
        witness.check_note(self._change(draw, witness, "remember")["notes"][0]["id"])

    def _forget(self, draw, witness):
        note = self._some_note(draw, witness)
        witness.do("forget", id=note)
        witness.check_note(note)

    def _update(self, draw, witness):
        self._some_note(draw, witness)
        call = draw(calls(witness, ["update_note"]))
        if draw(st.booleans()):
            witness.do_and_undo(call)
        else:
            witness.do(call.tool, **call.arguments)
        witness.open_proposals()
        witness.check_note(call.arguments["id"])

    def _chat(self, draw, witness):
        witness.chat += ({"role": role, "content": ticket()} for role in ("user", "assistant"))
        window = draw(st.sampled_from([2, 4, 1000]))
        reply = witness.do("remember", messages=witness.chat[-window:], conversation="chat")
        witness.check_note(reply["notes"][0]["id"])

    def _repeat(self, draw, witness):
        """Short answers, much alike. The model says which of them may be folded."""
        for text in draw(
            st.lists(st.sampled_from(["Yes.", "yes.", "No."]), min_size=1, max_size=3)
        ):
            witness.do("remember", content=text, conversation="answers")

    def _expire(self, draw, witness):
        expiry = format_instant(self.clock() + 10 * MINUTE)
        [note] = witness.do("remember", content=ticket(), expiresAt=expiry)["notes"]
        self._maybe_index(draw)
        witness.check_note(note["id"])
        self.clock.advance(seconds=600)
        witness.model.notes[note["id"]].is_gone = True
        witness.check_note(note["id"])

    def _mem0(self, draw, witness):
        action = draw(st.sampled_from(["add", "update", "delete", "search"]))
        memory = one_of(draw, witness.mem0.ids) if witness.mem0.ids else None
        if action == "add" or memory is None:
            memory = witness.mem0.add(ticket())
        elif action == "update":
            witness.mem0.update(memory, ticket())
        elif action == "delete":
            witness.mem0.delete(memory)
        self._maybe_index(draw)
        witness.mem0.check(memory)

    # What is current

    def _move(self, draw, witness):
        """The user says where they live. It may have been said before what has arrived."""
        said_at = f"{draw(st.integers(2001, 2020))}-01-01T00:00:00.{len(witness.acknowledged):03}Z"
        text = f"I live in {draw(st.sampled_from(CITIES))}."
        witness.do("remember", content=text, role="user", occurredAt=said_at, scope=draw(scopes))
        self._maybe_index(draw)
        checks.check_marks(witness, _scope(draw))

    def _context(self, draw, witness):
        text = draw(st.sampled_from([None, "Where do I live?", "What does Orion depend on?"]))
        checks.check_context(witness, text, _scope(draw))

    def _review(self, draw, witness):
        self._change(draw, witness, "remember")
        self._deliver(self._carried()[-1:])
        decision = draw(st.sampled_from(["accept", "accept", "reject", "dismiss"]))
        position = draw(st.integers(0, 5))
        if proposals := witness.open_proposals():
            witness.check_lookups()
            proposal = proposals[position % len(proposals)]
            witness.do("review", decisions=[{"id": proposal["id"], "decision": decision}])
            witness.check_lookups()

    def _overrule(self, draw, witness):
        """A note is outdated from the moment that the fact which was made of it is retired."""
        name = ticket().title()
        [note] = witness.do("remember", content=f"Orion depends on {name}.")["notes"]
        self._deliver(self._carried()[-1:])
        [proposal] = (p for p in witness.open_proposals() if p["evidence"]["note"] == note["id"])
        reply = witness.do("review", decisions=[{"id": proposal["id"], "decision": "accept"}])
        [handle] = reply["decisions"][0]["facts"]
        checks.check_mark(witness, note["id"], None)
        if draw(st.booleans()):
            witness.do("withdraw", target=handle["iri"])
            reason = "withdrawn"
        else:
            witness.do("revise", target=handle["iri"], replacement=draw(names))
            reason = "revised"
        self._maybe_index(draw)
        checks.check_mark(witness, note["id"], reason)

    # The service around them

    def _export(self, draw, witness):
        """It holds the space as it was at its first page, whatever is changed after that."""
        then = witness.model
        page = witness.ask("export", limit=draw(st.integers(1, 8)))
        for tool in draw(st.lists(st.sampled_from([*FACT_TOOLS, "remember"]), max_size=2)):
            self._change(draw, witness, tool)
        if draw(st.booleans()) and then.notes:
            self._change(draw, witness, "update_note")
        rest = witness.pages("export", "lines", page["nextCursor"]) if "nextCursor" in page else ()
        checks.check_export(then, [*page["lines"], *rest])

    def _index(self, draw, witness):
        """Some records, in any order, whether or not they have been delivered before."""
        records = self._carried()
        picks = draw(st.lists(st.integers(0, 20), min_size=1, max_size=6))
        self._deliver([records[-1 - pick % len(records)] for pick in picks])
        witness.check_text(draw(predicates))

    def _rebuild(self, draw, witness):
        """An upgrade. The worker takes some steps of it now, and the rest whenever it next runs."""
        if not self.sandbox.is_rebuilding():
            begin_upgrade(self.service, self.memory.tenant)
            keep_index_current(self.service.app)
        for _ in range(draw(st.integers(0, 2))):
            self.service.stack.event_sources.poll_queue()
        witness.check_text(draw(predicates))

    def _outage(self, draw, witness):
        """The providers are down. No write asks them, and no read fails."""
        app, provider = self.service.app, DownProvider()
        app.embedder = app.extractor = provider
        try:
            self._change(draw, witness, draw(st.sampled_from(["write", "remember"])))
            assert not provider.seen, "A write waited for a model."
            witness.check_text(draw(predicates))
        finally:
            app.embedder = app.extractor = None

    def _trespass(self, draw, witness):
        """An id means nothing in another space, nor in another tenant's space of this name."""
        [neighbour] = (each.memory for each in self.witnesses if each is not witness)
        stranger = replace(self.sandbox.stranger, space=witness.memory.space)
        id_ = one_of(draw, [*witness.handles, *witness.model.notes])
        for other in (neighbour, stranger):
            assert other.refusal("get", id=id_) == "not_found"

    def _some_note(self, draw, witness):
        if not witness.model.notes:
            self._change(draw, witness, "remember")
        return one_of(draw, witness.model.notes)

    def _maybe_index(self, draw):
        if draw(st.booleans()):
            self._deliver(self._carried()[-1:])

    def _carried(self):
        patterns = self.service.stack.event_sources._patterns
        self.records += [r for r in self.stream if any(matches(each, r) for each in patterns)]
        self.stream.clear()
        return self.records

    def _deliver(self, records):
        self.stream.extend(records)
        self.service.settle()


def _scope(draw):
    layers = draw(scopes)
    return None if layers is None else frozenset(layers)
