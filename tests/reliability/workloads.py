"""Short, fixed histories that between them make every outside call, and check their outcome."""

from mindcairn.domain.instants import DAY, format_instant
from mindcairn.domain.pages import ORIGIN
from tests.reliability import checks
from tests.reliability.calls import note_about, ticket
from tests.reliability.sandbox import begin_upgrade
from tests.support.service import fact, literal, triples


def facts(witness, clock):
    """Every change to a fact, over an index that is empty, then behind, then fixed by the sweep."""
    do = witness.do
    written = [fact("Orion", "feeds", "Kafka"), fact("Vega", "feeds", literal("80"))]
    do("write", facts=written, scope=["east"])
    kafka, port = witness.handles
    do("judge", ratings=[{"target": each, "mode": "strengthen"} for each in (port, "Orion")])
    note = do("remember", content=note_about("Orion", "Redis"))["notes"][0]["id"]
    witness.converge(clock)

    [proposal] = witness.open_proposals()
    assert (triples(proposal), proposal.get("moreEvidence")) == (
        [("Orion", "dependsOn", "Redis")],
        None,
    )
    witness.check_note(note)
    [decided] = do("review", decisions=[{"id": proposal["id"], "decision": "accept"}])["decisions"]
    assert decided["applied"], decided
    do("revise", target=kafka, replacement="Lyra", scope=["east"])
    do("place", edits=[{"target": "Vega", "add": ["west"], "remove": []}])
    do("unify", source="Vega", target="Kafka")
    do("withdraw", subject="Orion", p="dependsOn")
    do("forget", id=note)
    witness.check_text("feeds")
    witness.memory.service.stack.emulator.table.stream.clear()
    witness.converge(clock)

    witness.check_lookups()
    witness.check_text("feeds")
    witness.check_note(note)
    witness.check_settled()


def chat(witness, clock):
    """A history that grows, an update, a move, and what then reaches a prompt and an export."""
    for _ in range(2):
        witness.chat += ({"role": role, "content": ticket()} for role in ("user", "assistant"))
        note = witness.do("remember", messages=witness.chat, conversation="chat")["notes"][0]["id"]
    witness.do("update_note", id=note, content=ticket(), metadata={"state": "done"})
    witness.do("remember", content="I live in Berlin.", role="user", occurredAt="2001-01-01")
    witness.converge(clock)
    witness.do("remember", content="I live in Munich.", role="user", occurredAt="2002-01-01")
    checks.check_context(witness, "Where do I live?")
    checks.check_marks(witness, None)
    checks.check_export(witness.model, [*witness.pages("export", "lines")])
    witness.converge(clock)
    witness.check_note(note)
    witness.check_settled()


def page(witness, clock):
    """The indexer asks the index for the vectors of a page's passages before it embeds them."""
    source = f"{ORIGIN}wiki/Page.md"
    reply = witness.do("remember", content=ticket(), source=source, metadata={"title": "Page"})
    witness.converge(clock)
    witness.check_note(reply["notes"][0]["id"])


def erasure(witness, clock):
    """By Mem0's routes and by expiry. Both write to the removal log."""
    memory = witness.mem0.add(ticket())
    witness.mem0.update(memory, ticket())
    witness.mem0.check(memory)
    witness.mem0.delete(memory)
    witness.mem0.check(memory)
    expiry = format_instant(clock() + DAY)
    [note] = witness.do("remember", content=ticket(), expiresAt=expiry)["notes"]
    witness.converge(clock)
    clock.advance(days=1)
    witness.model.notes[note["id"]].is_gone = True
    witness.check_note(note["id"])
    for _ in range(2):  # A sweep that a fault has stopped comes round again.
        witness.sweep(clock)
    witness.converge(clock)
    witness.check_settled()


def upgrade(witness, clock):
    """The index is rebuilt while it answers and takes writes."""
    service = witness.memory.service
    witness.do("write", facts=[fact("Orion", "feeds", "Kafka")])
    witness.converge(clock)
    begin_upgrade(service, witness.memory.tenant)
    witness.sweep(clock)
    witness.do("write", facts=[fact("Vega", "feeds", "Kafka")])
    witness.check_text("feeds")
    witness.converge(clock, lambda: "degraded" not in witness.read("context"))
    witness.check_text("feeds")
    witness.check_settled()
