"""The same space and the same model, reached by Mem0's routes with a key of its own."""

from dataclasses import replace
from functools import cached_property

from tests.reliability.model import GLOBAL, Note
from tests.support.mem0 import Mem0, memories, path_of

AUTHOR = "mem0"


class Mem0Witness:
    def __init__(self, witness):
        self._witness, self._user = witness, witness.memory.space
        self.ids = []

    @cached_property
    def _client(self):
        memory = self._witness.memory
        reply = self._witness.insist(
            lambda: memory.send("POST", "/v1/keys", {"name": AUTHOR, "grants": {"*": "admin"}})
        )
        return Mem0(replace(memory, key=reply["key"]))

    def add(self, text):
        body = {"messages": [{"role": "user", "content": text}], "user_id": self._user}
        [added] = self._ask("POST", "/v3/memories/add/", body)["results"]
        self.ids.append(added["id"])
        self._witness.model.notes[_iri(added["id"])] = Note(text, GLOBAL)
        return added["id"]

    def update(self, id_, text):
        note, reply = self._note(id_), self._ask("PUT", path_of(id_), {"text": text})
        assert reply.get("memory") == (text if note.is_live else None), reply
        if note.is_live:
            note.content = text

    def delete(self, id_):
        note = self._note(id_)
        if note.has_made_claims:
            return
        self._ask("DELETE", path_of(id_))
        if note.is_live:
            note.is_gone = True
            self._witness.note_erasure()

    def check(self, id_):
        note = self._witness.model.notes[_iri(id_)]
        expected = note.content if note.is_live else None
        assert self._ask("GET", path_of(id_)).get("memory") == expected
        query = {"query": note.content, "filters": {"user_id": self._user}}
        found = memories(self._ask("POST", "/v3/memories/search/", query))
        assert (note.content in found) == note.is_live, f"Mem0's search gives {found} for {note}."

    def _note(self, id_):
        return self._witness.model.notes[_iri(id_)]

    def _ask(self, *request):
        return self._witness.insist(lambda: self._client.send(*request))


def _iri(memory_id):
    return f"mem:note/{memory_id.rpartition(':')[2]}"
