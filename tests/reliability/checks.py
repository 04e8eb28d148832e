"""Holds what reaches a prompt, and what an export keeps, against the model."""

from tests.reliability.model import merged, object_of


def check_mark(witness, id_, reason):
    word = witness.model.notes[id_].content.split()[-1]
    results = witness.read("search", text=word, kinds=["note"])["results"]
    marks = [each.get("outdated", {}).get("reason") for each in results if each["id"] == id_]
    assert marks == [reason], f"Promise 9: the note is marked {marks}, not {reason}."


def check_marks(witness, scope):
    """Just the homes that the user has left are marked, and the present one is found."""
    homes, left = witness.model.homes(scope), witness.model.former_homes(scope)
    results = witness.read("search", scope, text="Where do I live?", kinds=["note"])["results"]
    found = {each["id"]: "outdated" in each for each in results if each["id"] in homes}
    assert found == {id_: id_ in left for id_ in found}, f"Promise 9: {results} of {homes}"
    assert not homes or not all(found.values()), "Search lost the present home."


def check_context(witness, text=None, scope=None):
    model = witness.model
    homes, left, notes = model.homes(scope), model.former_homes(scope), model.served(scope)
    facts = {handle for fact in model.visible(scope) for handle in fact.handles}
    reply = witness.read("context", scope, text=text)
    assert reply["tokens"] <= 800
    for line in reply["lines"]:
        label, _, said = line["text"].partition(": ")
        if line["id"] in notes:
            assert said in notes[line["id"]].content, f"Promise 2: {line} is an earlier text."
            assert "outdated" in label or line["id"] not in left, f"Promise 9: {line} is current."
        else:
            assert line["id"] in facts or "found false" in label, f"Promise 2: {line} is gone."
    if homes and "index_lag" not in reply.get("degraded", ()):
        assert (homes.keys() - left) & {*reply["sources"]}, f"The present home is missing: {reply}"


def check_export(model, lines):
    notes = {
        line["id"]: (line["content"], "forgottenAt" in line)
        for line in lines
        if line["type"] == "note"
    }
    kept = {id_: (n.content, n.is_forgotten) for id_, n in model.notes.items() if not n.is_gone}
    assert notes == kept, "Promise 10: an export has other notes than were acknowledged."
    facts = {}
    for line in (each for each in lines if each["type"] == "fact" and "retiredAt" not in each):
        s, o = line["s"]["name"], line["o"].get("name") or object_of(line["o"])
        identity = (model.resolve(s), line["p"], model.resolve(o), _since(line))
        layers = frozenset(line["scope"])
        if s == o or identity[0] != identity[2]:  # `unify` hides the facts between its two.
            facts[identity] = merged(facts.get(identity, layers), layers)
    current = {fact.identity: fact.layers for fact in model.visible()}
    assert facts == current, "An export has other facts than the space had at its first page."


def _since(line):
    return line.get("effective", {}).get("from")
