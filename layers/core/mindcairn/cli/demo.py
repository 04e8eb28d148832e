"""`mindcairn demo`."""

from contextlib import suppress
from urllib.parse import quote

from mindcairn.cli import story, terminal
from mindcairn.cli.session import Session, connected
from mindcairn.client import Conflict, Mindcairn, NotFound

_TOUR = {
    "search 'Why were customers invoiced twice?'": "facts and notes, with reasons",
    "search 'Does Vega use MongoDB?'": "a claim that a reviewer found false",
    "recall 'billing service'": "an entity, by its alias",
    "recall Orion --history": "a correction, with both clocks",
    "relate Ines Kafka": "how two things are connected",
    "review": "the proposals that wait for you",
}


@connected
def demo(session: Session) -> None:
    """Fill the space `demo`, or an empty --space, with a small story to explore."""
    session.space = session.space or "demo"
    memory = session.memory
    if not any(memory.list("note", tags=[story.TAG])):
        _require_empty(memory)
        with terminal.progress() as doing:
            for step in story.tell(memory):
                doing(step)
    session.show(memory.status(), lambda status: _welcome(session, status["counts"]))


def _require_empty(memory: Mindcairn) -> None:
    with suppress(NotFound):
        if any(memory.list("entity")) or any(memory.list("note")):
            message = f"The space {memory.space} is in use. Pass an empty one as --space."
            raise Conflict(message, reason="conflict")


def _welcome(session: Session, counts: dict[str, int]) -> None:
    memory = session.memory
    held = ", ".join(f"{counts.get(kind, 0)} {kind}" for kind in ("entities", "facts", "notes"))
    graph = f"{memory.url}/#/{quote(memory.space, safe='')}/graph"
    terminal.say(f"The space {memory.space} has {held}. See it at {graph} or try:")
    for command, shows in _TOUR.items():
        terminal.say()
        terminal.say(terminal.line(f"  # {shows}", "dim"))
        terminal.say(f"  {session.suggestion(command)}")
