"""A careful client: it retries as it is told to, and holds every answer against the model."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count, permutations

from mindcairn.domain.errors import MindcairnError, Unavailable
from tests.reliability.mem0_witness import AUTHOR, Mem0Witness
from tests.reliability.model import UNSPECIFIED, Refused, Space, object_of

NAMES = ["Orion", "Kafka", "Redis", "Vega", "Lyra"]
_PATIENCE = 20
_OUTCOME = ("noop", "episode", "facts", "target", "withdrawn", "summary", "decisions", "applied")


@dataclass
class Call:
    tool: str
    arguments: dict
    reply: dict = field(default_factory=dict, repr=False)


class Witness:
    def __init__(self, memory):
        self.memory = memory
        self.model = Space()
        self.handles = []
        """Of every fact that there has been, oldest first."""
        self.acknowledged = []
        self.chat = []
        self.mem0 = Mem0Witness(self)
        self._proposals = {}
        self._numbers = count()
        self._erased_at = -1
        """Calls up to this one may have lost some of their outcome to an erasure."""

    def ask(self, tool, **arguments):
        return self.insist(lambda: self.memory.post(tool, **arguments))

    def do(self, tool, **arguments):
        call = self._send(Call(tool, arguments))
        self.model = self._after(call)
        return call.reply

    def race(self, slow, fast, faults):
        """`fast` runs between the reads and the commit of `slow`. Some order must explain both."""
        faults.before_next_commit(lambda: self._send(fast))
        self._send(slow)
        faults.clear()
        if not fast.reply:  # There was nothing to commit.
            self._send(fast)
        before, objections = self.model, []
        for order in permutations((fast, slow)):
            self.model = before
            try:
                for call in order:
                    self.model = self._after(call)
                return self.check_lookups()
            except AssertionError as objection:
                objections.append(objection)
        raise AssertionError(f"No order explains {slow} and {fast}: {objections}")

    def do_and_undo(self, call):
        before = self.model.copy()
        episode = self.do(call.tool, **call.arguments).get("episode")
        if not episode:
            return
        reply = self._send(Call("undo", {"episode": episode["iri"]})).reply
        assert reply["ok"], f"{call} cannot be undone: {reply}"
        self.model.undo(before, call.tool)
        # What is restored has a new handle.
        facts = {fact.identity: fact for fact in self.model.visible()}
        for lookup in self.read("recall", iris=NAMES)["lookups"]:
            for view in lookup["facts"]:
                fact, handle = facts.get(_identity(view)), view["target"]["iri"]
                if fact and handle not in self.handles:
                    fact.handles = {handle}
                    self.handles.append(handle)

    def retry(self, call):
        again = self.ask(call.tool, **call.arguments)
        if self._erased_at < self.acknowledged.index(call):
            assert _outcome(again) == _outcome(call.reply), f"A retry had another outcome: {call}"
        assert again["ok"], f"A retry was refused: {call}"

    def erase(self, name, clock):
        """It must look done at once, and again once it is."""
        if self.do("erase", entity=name)["ok"]:
            self._erased_at = len(self.acknowledged) - 2
        self.check_lookups()
        self.converge(clock)

    def note_erasure(self):
        self._erased_at = len(self.acknowledged) - 1

    def open_proposals(self):
        """Those about the model's facts: it does not know what accepting a new home retires."""
        proposals = self.ask("proposals", limit=100)["proposals"]
        for proposal in proposals:
            if note := proposal["evidence"]["note"]:
                assert (proposal["evidence"]["quote"] or "") in self.model.notes[note].content
            self._proposals[proposal["id"]] = proposal
        known = (each for each in proposals if each["facts"][0]["p"] != "livesIn")
        return sorted(known, key=lambda proposal: proposal["openedAt"])

    def converge(self, clock, is_done=lambda: True):
        """Lets background work run, and the sweep find what was dropped, until nothing is left."""
        path = f"/v1/spaces/{self.memory.space}"
        for _ in range(_PATIENCE):
            with suppress(Unavailable):  # Lambda sends the whole batch again.
                self.memory.settle()
            if not self.insist(lambda: self.memory.send("GET", path)).get("pending") and is_done():
                return
            self.sweep(clock)
        raise AssertionError("Background work never ends.")

    def sweep(self, clock):
        clock.advance(seconds=1200)
        with suppress(MindcairnError):  # The schedule comes round again.
            self.memory.service.stack.event_sources.run_schedule()

    def check_lookups(self, scope=None):
        reply = self.read("recall", scope, iris=NAMES)
        for name, lookup in zip(NAMES, reply["lookups"], strict=True):
            entity, node = self.model.entity(name, scope), lookup.get("node")
            expected = entity and (self.model.resolve(name), sorted(entity.layers), entity.weight)
            shown = node and (node["name"], sorted(node["scope"]), node["weight"])
            assert shown == expected, f"A lookup differs from the model: {shown}, not {expected}"
            _compare("A lookup", lookup["facts"], self.model.touching(name, scope))

    def check_text(self, predicate, scope=None):
        reply = self.read("recall", scope, text=predicate)
        expected = [fact for fact in self.model.visible(scope) if fact.p == predicate]
        if "index_lag" in reply.get("degraded", ()):
            found = {view["target"]["iri"] for view in reply["facts"]}
            expected = [fact for fact in expected if fact.handles & found]
        _compare("Text recall", reply["facts"], expected)

    def check_note(self, id_, scope=None):
        """A search for its last word finds it, and nothing that the model would not serve."""
        note, served = self.model.notes[id_], self.model.served(scope)
        word, metadata = note.content.split()[-1], note.metadata or None
        reply = self.read("search", scope, text=word, kinds=["note"], metadata=metadata)
        found = {each["id"]: each["text"] for each in reply["results"]}
        for each, text in found.items():
            is_served = each in served and text in served[each].content
            assert is_served, "Search served a note that is gone or hidden."
        if id_ in served and "index_lag" not in reply.get("degraded", ()):
            assert id_ in found, f"Search lost the note {note}."

    def check_settled(self):
        """Once converged: no job has failed, and each change is in the audit exactly once."""
        assert self.ask("list", kind="job", status="failed")["items"] == []
        replies = [call.reply for call in self.acknowledged]
        parts = [part for reply in replies for part in reply.get("decisions", [reply])]
        told = {part["episode"]["iri"] for part in parts if part.get("episode")}
        tools = {call.tool for call in self.acknowledged}
        audited = [
            episode["id"]
            for episode in self.pages("audit", "episodes")
            if (
                episode["tool"] in tools
                and episode["author"] not in ("erasure", "retention", AUTHOR)
            )
            or episode["id"] in told
        ]
        assert Counter(audited) == Counter(told), "The audit differs from what was acknowledged."
        stored = str(self.memory.items())
        kept = [n for n in self.model.notes.values() if n.is_gone and n.content in stored]
        assert not kept, f"The table still holds {kept}."

    def pages(self, tool, name, cursor=None):
        page = {"nextCursor": cursor}
        while "nextCursor" in page:
            page = self.ask(tool, limit=100, cursor=page["nextCursor"])
            yield from page[name]

    def read(self, tool, scope=None, **arguments):
        arguments |= {} if tool == "context" else {"limit": 100}
        scope = None if scope is None else sorted(scope)
        reply = self.ask(tool, scope=scope, detail="detailed", **arguments)
        assert reply["ok"], reply
        return reply

    def insist(self, send):
        for _ in range(_PATIENCE):
            response = send()
            reply = response.json
            assert response.status < 500 or reply["retryable"], reply
            errors = [each.get("error", {}) for each in reply.get("decisions", ())]
            if not any(each.get("retryable") for each in (reply, *errors)):
                return reply
        raise AssertionError(f"Retrying does not help: {reply}")

    def _send(self, call):
        call.arguments["requestId"] = f"request-{next(self._numbers)}"
        call.reply = self.ask(call.tool, **call.arguments)
        if call.reply["ok"]:
            self.acknowledged.append(call)
            self.handles += [h for h in _handles(call.reply) if h not in self.handles]
        return call

    def _after(self, call):
        """The model with the call applied. The reply must be the one that the model gives."""
        tool, arguments, reply = self._in_model_terms(call)
        model = self.model.copy()
        if tool is None:
            return model
        try:
            outcome, reason = getattr(model, tool)(**arguments), None
        except Refused as refusal:
            outcome, reason = None, refusal.reason
        assert reply.get("reason") == reason, f"{call} should give {reason or 'ok'}: {reply}"
        if outcome is None:
            return self.model
        handles = _handles(reply)
        if tool == "withdraw":
            handles.sort(key=lambda h: [h not in fact.handles for fact in outcome.facts])
        assert len(handles) == len(outcome.facts), f"{call} changed other facts: {reply}"
        for fact, handle in zip(outcome.facts, handles, strict=True):
            if not fact.handles:
                assert not any(handle in each.handles for each in model.facts), "A reused handle."
                fact.handles.add(handle)
            assert handle in fact.handles, f"{call} gave {fact} another handle."
            fact.is_from_a_note |= call.tool == "review"
        may_vouch = tool == "write" and any(fact.is_from_a_note for fact in outcome.facts)
        is_clear = all(fact.spike != UNSPECIFIED for fact in self.model.visible())
        if "noop" in reply and is_clear and (outcome.changed or not may_vouch):
            assert reply["noop"] != outcome.changed, f"{call} is wrong about noop: {reply}"
        return model

    def _in_model_terms(self, call):
        tool, reply = call.tool, call.reply
        arguments = {name: value for name, value in call.arguments.items() if name != "requestId"}
        if tool == "remember":
            assert reply["ok"], reply
            # Each call of a chat has two new messages.
            arguments["texts"] = [
                each["content"] for each in arguments.get("messages", [arguments])[-2:]
            ]
            arguments["ids"] = [note["id"] for note in reply["notes"]]
        if tool == "review":
            [asked], [decided] = arguments["decisions"], reply["decisions"]
            if not decided["applied"]:
                assert decided["error"]["reason"] == "precondition_failed", decided
            if not decided["applied"] or asked["decision"] != "accept":
                return None, {}, reply
            proposal = self._proposals[asked["id"]]
            facts = [
                {"s": each["s"]["name"], "p": each["p"], "o": each["o"]["name"]}
                for each in proposal["facts"]
            ]
            tool, arguments = "write", {"facts": facts, "scope": proposal["scope"] or None}
        if arguments.get("scope") is not None:
            arguments["scope"] = frozenset(arguments["scope"])
        return tool, arguments, reply


def _handles(reply):
    views = [
        *(each["target"] for each in reply.get("facts", ())),
        *([reply["target"]] if "target" in reply else []),
        *reply.get("withdrawnTargets", ()),
        *(view for each in reply.get("decisions", ()) for view in each.get("facts", ())),
    ]
    return [view["iri"] for view in views]


def _outcome(reply):
    notes = [(each["id"], each["deduplicated"]) for each in reply.get("notes", ())]
    return reply["ok"], notes, {name: reply.get(name) for name in _OUTCOME}


def _identity(view):
    object_ = view["o"].get("name") or object_of(view["o"])
    return view["s"]["name"], view["p"], object_, (view["effective"] or {}).get("from")


def _compare(what, views, facts):
    by_handle = {handle: fact for fact in facts for handle in fact.handles}
    shown = Counter()
    for view in views:
        fact = by_handle.get(view["target"]["iri"])
        identity = _identity(view)
        spike = UNSPECIFIED if fact and fact.spike == UNSPECIFIED else view["spike"]
        weight = fact.weight if fact and not fact.has_all_twins else view["weight"]
        shown[identity, frozenset(view["scope"]), weight, spike, fact is not None] += 1
    expected = Counter((f.identity, f.layers, f.weight, f.spike, True) for f in facts)
    assert shown == expected, (
        f"{what} differs from the model: it has {[*shown - expected]}, not {[*expected - shown]}"
    )
