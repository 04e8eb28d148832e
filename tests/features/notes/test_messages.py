import random

import pytest

from mindcairn.domain.histories import align
from tests.support.service import at_once

TOKEN = "ghp_" + "a1B2c3D4e5" * 4
SAID = [("user", "I live in Porto."), ("assistant", "Noted."), ("user", "Thanks")]
SHAPES = {
    "chat": [
        {"role": "developer", "content": "Be kind."},
        {"role": "user", "content": [{"type": "text", "text": SAID[0][1]}, {"type": "image_url"}]},
        {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]},
        {"role": "tool", "content": "sunny"},
        {"role": "assistant", "content": "Noted."},
        {"role": "User", "content": "Thanks"},
    ],
    "responses": [
        {"role": "user", "content": [{"type": "input_text", "text": SAID[0][1]}]},
        {"type": "reasoning", "content": [{"type": "reasoning_text", "text": "Hm"}]},
        {"type": "function_call_output", "output": "sunny"},
        {
            "type": "message",
            "role": "assistant",
            "content": [{"type": "output_text", "text": "Noted."}],
        },
        {"role": "user", "content": "Thanks"},
    ],
    "anthropic": [
        {"role": "user", "content": SAID[0][1]},
        {
            "role": "user",
            "content": [{"type": "tool_result", "content": [{"type": "text", "text": "x"}]}],
        },
        {
            "role": "assistant",
            "content": [
                {"type": "thinking", "thinking": "Hm"},
                {"type": "text", "text": "Noted"},
                {"type": "text", "text": "."},
            ],
        },
        {"role": "user", "content": "Thanks"},
    ],
    "converse": [
        {"role": "user", "content": [{"guardContent": {"text": {"text": SAID[0][1]}}}]},
        {"role": "user", "content": [{"toolResult": {"content": [{"text": "sunny"}]}}]},
        {
            "role": "assistant",
            "content": [
                {"reasoningContent": {"reasoningText": {"text": "Hm"}}},
                {"citationsContent": {"content": [{"text": "Noted."}]}},
            ],
        },
        {"role": "user", "content": [{"text": "Thanks"}]},
    ],
    "langchain": [
        {"type": "system", "content": "Be kind."},
        {"type": "human", "content": [SAID[0][1], {"type": "text-plain", "text": "A file"}]},
        {"type": "ai", "data": {"type": "ai", "content": "Noted.", "name": None}},
        {"type": "chat", "data": {"type": "chat", "role": "user", "content": "Thanks"}},
    ],
}


def chat(*texts):
    return [{"role": ("user", "assistant")[n % 2], "content": t} for n, t in enumerate(texts)]


def stored(memory, conversation="c"):
    notes, page = [], {"nextCursor": None}
    while "nextCursor" in page:
        page = memory.list(
            kind="note", conversation=conversation, limit=100, cursor=page["nextCursor"]
        )
        notes += page["items"]
    return notes


def contents(memory):
    return [note["content"] for note in stored(memory)]


def turns(count, seed=1):
    """Half are short answers that come again and again."""
    chance = random.Random(seed)
    return [
        chance.choice(["yes", "no"]) if n % 2 == 0 else chance.choice(["More?", f"Fact {n}."])
        for n in range(count)
    ]


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_stores_only_what_was_said(memory, shape):
    memory.remember(messages=SHAPES[shape], conversation="c", speaker="Ana")
    notes = stored(memory)
    assert [(note["role"], note["content"]) for note in notes] == SAID
    assert [note.get("speaker") for note in notes] == ["Ana", None, "Ana"]
    assert memory.remember(messages=SHAPES["chat"], conversation="c")["repeated"] == 3


@pytest.mark.parametrize("window", [None, 20])
def test_a_history_that_grows_or_slides_is_stored_once_and_in_order(memory, window):
    said = turns(200)
    history = chat(*said)
    for end in range(4, 201, 4):
        sent = history[max(0, end - window) if window else 0 : end]
        assert len(memory.remember(messages=sent, conversation="c")["notes"]) == 4
    assert memory.remember(messages=history[:40], conversation="c")["noop"]
    assert contents(memory) == said


@pytest.mark.parametrize(
    ("calls", "kept"),
    [
        (["ab", "abab", "ababab"], "ababab"),
        (["ab", "cd", "ab"], "abcdab"),
        (["abcd", "abcx", "abcxef"], "abcdxef"),
        (["abcdef", "axcdefgh", "axcdefghij"], "abcdefxghij"),
        (["abcdef", "adefgh", "afghij"], "abcdefghij"),
        (["abcd", "abcdef", "abcd", "abcdefgh"], "abcdefgh"),
        (["xyqnqn", "qnqnqn"], "xyqnqnqn"),
        (["abcdefchi", "abchijk"], "abcdefchijk"),
    ],
    ids=[
        *("periodic", "turns", "regenerated", "edited", "fixed opening", "late"),
        *("periodic window", "fixed opening that a short answer seems to continue"),
    ],
)
def test_alignment(calls, kept):
    log, notes = [], ""
    for sent in calls:
        found = align(log, sent, is_whole_log=True)
        notes += "".join(sent[at] for at in found.new)
        log += sent[found.overlap :] if found.new else ""
    assert notes == kept


def test_a_history_longer_than_the_log_goes_on_from_its_end():
    assert list(align("cdef", "abcdefghijklmn", is_whole_log=False).new) == [*range(6, 14)]


def test_a_long_history_and_a_long_message_are_stored_whole(memory):
    said = [*turns(120), "\n\n".join(f"Paragraph {n} " + "é" * 900 for n in range(100))]
    first, second = (
        memory.remember(messages=chat(*said), conversation="c", requestId="r") for _ in range(2)
    )
    assert (first, len(first["episodes"])) == (second, 3)
    assert "".join(contents(memory)) == "".join(said)


def test_the_same_history_sent_at_once_is_stored_once(memory):
    said = turns(70)
    memory.configure()
    at_once(*[lambda: memory.remember(messages=chat(*said), conversation="c")] * 3)
    assert contents(memory) == said


def test_a_short_call_with_other_fields_is_said_again(memory):
    for page in (1, 1, 2):
        memory.remember(messages=chat("yes"), conversation="c", metadata={"page": page})
    assert [note["metadata"]["page"] for note in stored(memory)] == [1, 2]


def test_without_a_conversation_only_a_whole_call_is_folded(memory):
    first, again = (memory.remember(messages=chat("Hi", "Hello")) for _ in range(2))
    assert [n["id"] for n in again["notes"]] == [n["id"] for n in first["notes"]]
    assert len(memory.remember(messages=chat("Hi", "Hello", "Bye"))["notes"]) == 3


def test_what_was_erased_does_not_come_back_with_the_history(memory):
    secret = memory.remember(messages=chat("My pin is quokka.", "OK"), conversation="c")["notes"][0]
    memory.erase(note=secret["id"])
    memory.settle()
    memory.remember(messages=chat("My pin is quokka.", "OK", "Bye"), conversation="c")
    assert contents(memory) == ["OK", "Bye"]


def test_a_credential_is_masked(memory):
    assert memory.remember(messages=chat(f"Use {TOKEN} now."), conversation="c")["masked"] == 1
    assert contents(memory) == ["Use ghp_[redacted] now."]
    assert TOKEN not in str(memory.items())


def test_a_dry_run_stores_nothing(memory):
    said = chat(*turns(60), "I live in Porto.")
    reply = memory.remember(messages=said, conversation="c", dryRun=True)
    assert ([each["o"] for each in reply["wouldPropose"]], stored(memory)) == (["Porto"], [])


def test_named_users_are_speakers(memory):
    said = [{"role": "user", "name": name, "content": "I am here."} for name in ("Ana", "Bo")]
    memory.remember(messages=said, conversation="c")
    assert [note["speaker"] for note in stored(memory)] == ["Ana", "Bo"]


@pytest.mark.parametrize(
    "bad", [{"content": "Hi"}, {"role": "user", "text": "Hi"}, {"role": "user", "content": 7}, "Hi"]
)
def test_a_message_of_no_known_shape_is_named(memory, bad):
    failure = memory.failure("remember", messages=[*chat("Hi"), bad], conversation="c")
    assert (failure["message"].startswith("messages[1]"), stored(memory)) == (True, [])


def test_context_that_was_put_into_a_message_is_not_stored_as_said(memory):
    memory.note("I like ```tea```.")
    memory.add("Orion", "uses", "Redis")
    given = memory.context(text="What does Orion use?")["markdown"]
    assert ("tea" in given, "Redis" in given) == (True, True)
    memory.remember(messages=chat(f"{given}\n\nWhat does Orion use?"), conversation="c")
    assert contents(memory) == ["What does Orion use?"]


@pytest.mark.parametrize("role", ["usr", "customer"])
def test_an_unknown_role_is_refused_and_not_skipped(memory, role):
    history = [{"role": role, "content": "I like tea."}, {"role": "assistant", "content": "Good."}]
    assert "role is user, assistant" in memory.failure("remember", messages=history)["message"]
