"""What is known to be outdated is marked and ranks below its successor; details are exact."""

import pytest

from mindcairn.domain.instants import DAY, format_instant
from tests.support.service import literal, texts


def marks(reply):
    return [(each["text"], each.get("outdated")) for each in reply["results"]]


@pytest.fixture
def moved(memory):
    old = memory.note("I live in Berlin.", speaker="Ana", occurredAt="2025-01-01")
    new = memory.note("I live in Munich.", speaker="Ana", occurredAt="2025-06-01")
    memory.settle()
    return old, new


def test_a_later_value_outdates_the_speakers_earlier_one(memory, moved):
    assert marks(memory.search(text="Does Ana live in Berlin?")) == [
        ("I live in Munich.", None),
        ("I live in Berlin.", {"reason": "replaced", "by": moved[1]}),
    ]
    assert texts(memory.search(text="Did Ana use to live in Berlin?"))[0] == "I live in Berlin."
    said = memory.profile(entity="Ana")["said"]
    assert [(each["id"], "outdated" in each) for each in said] == [
        (moved[1], False),
        (moved[0], True),
    ]


@pytest.mark.parametrize("tool", ["erase", "forget"])
def test_a_mark_goes_with_its_successor(memory, moved, tool):
    memory.call(tool, **{"note": moved[1]} if tool == "erase" else {"id": moved[1]})
    assert marks(memory.search(text="Where does Ana live?")) == [("I live in Berlin.", None)]


@pytest.mark.parametrize(
    ("first", "then", "speaker"),
    [
        ("I live in Berlin.", "I live in Munich.", "Bo"),
        ("I live in Berlin.", "I live in Munich during the week.", "Ana"),
        ("I like jazz.", "I like techno.", "Ana"),
        ("I work at Acme.", "I also work at Globex now.", "Ana"),
        ("My phone number is 555-0101.", "My new work phone number is 555-0199.", "Ana"),
        ("I speak German.", "I don't speak German at home.", "Ana"),
        ("My name is Priya Nair.", "Call me Pri.", "Ana"),
        ("I take 50 mg of sertraline daily.", "Actually, I take 10 mg of ramipril daily.", "Ana"),
        ("My son is 7 years old.", "Actually, my daughter is 9 years old.", "Ana"),
        (
            "My flight to Rome is on Monday.",
            "Actually my flight back from Rome is on Friday.",
            "Ana",
        ),
        ("The staging server has port 80.", "Correction: the live server has port 443.", "Ana"),
    ],
)
def test_nothing_is_marked_on_a_guess(memory, first, then, speaker):
    memory.note(first, speaker="Ana", occurredAt="2025-01-01")
    memory.note(then, speaker=speaker, occurredAt="2025-06-01")
    memory.settle()
    assert (first, None) in marks(memory.search(text=first))


def decide(memory, decision):
    memory.settle()
    [proposal] = memory.proposals()["proposals"]
    memory.review(decisions=[{"id": proposal["id"], "decision": decision}])


@pytest.mark.parametrize("is_indexed", [False, True])
@pytest.mark.parametrize(
    ("first", "then"),
    [
        ("I live in Berlin.", "I live in Munich now."),
        ("I work at Acme.", "I no longer work at Acme."),
        ("I'm vegetarian.", "I'm not vegetarian anymore."),
    ],
)
def test_an_accepted_fact_is_outdated_along_with_its_note(memory, first, then, is_indexed):
    memory.note(first, role="user", occurredAt="2025-01-01")
    decide(memory, "accept")
    new = memory.note(then, role="user", occurredAt="2025-06-01")
    if is_indexed:
        memory.settle()
    [(_, mark)] = marks(memory.search(text=first, kinds=["fact"]))
    assert mark == {"reason": "replaced", "by": new}
    assert [line["id"] for line in memory.context(detail="detailed")["lines"]] == [new]
    profile = memory.profile(entity="User", format="markdown")
    assert [each["outdated"] for each in profile["identity"]] == [mark]
    assert "\noutdated: User" in profile["markdown"]
    assert "outdated" not in memory.profile(entity="User", at="2025-03-01")["identity"][0]

    memory.forget(id=new)
    assert " fact: User" in memory.context()["markdown"]


def test_a_fact_that_a_key_wrote_is_not_outdated_by_a_remark(memory):
    memory.note("I live in Berlin.", role="user", occurredAt="2025-01-01")
    decide(memory, "accept")
    memory.add("User", "livesIn", "Berlin")
    memory.note("I live in Munich now.", role="user", occurredAt="2025-06-01")
    assert marks(memory.search(text="Berlin", kinds=["fact"])) == [("User livesIn Berlin", None)]


def test_a_withdrawn_fact_does_not_outdate_one_that_was_kept(memory):
    memory.note("I work at Acme.", role="user", occurredAt="2025-01-01")
    decide(memory, "accept")
    memory.note("I work at Globex now.", role="user", occurredAt="2025-06-01")
    decide(memory, "accept")
    memory.withdraw(target=memory.lookup("Globex")["facts"][0]["target"])
    assert " fact: User worksAt Acme" in memory.context()["markdown"]


def test_a_rejected_statement_outdates_nothing(memory):
    memory.note("I live in Berlin.", role="user", occurredAt="2025-01-01")
    decide(memory, "accept")
    memory.note("I live in Munich now.", role="user", occurredAt="2025-06-01")
    decide(memory, "reject")
    found = dict(marks(memory.search(text="Do I live in Berlin?")))
    assert (found["I live in Berlin."], found["User livesIn Berlin"]) == (None, None)


def test_a_correction_comes_first(memory):
    memory.note("SSH to the bastion on port 22.", occurredAt="2025-01-01")
    new = memory.note("Correction: the bastion now listens on 40022.", occurredAt="2025-06-01")
    memory.settle()
    assert marks(memory.search(text="Which port for SSH to the bastion?")) == [
        ("Correction: the bastion now listens on 40022.", None),
        ("SSH to the bastion on port 22.", {"reason": "corrected", "by": new}),
    ]


@pytest.mark.parametrize(
    ("first", "then"),
    [
        ("My dentist appointment is on Tuesday.", "Sorry, the appointment is on Friday."),
        ("I speak German.", "I don't speak German any more."),
        ("I live in Berlin.", "I live in Munich now, we moved during the summer."),
        ("My phone number is 555-0101.", "My new phone number is 555-0199."),
    ],
)
def test_a_change_that_says_so_is_marked(memory, first, then):
    memory.note(first, occurredAt="2025-01-01")
    new = memory.note(then, occurredAt="2025-06-01")
    assert dict(marks(memory.search(text=first)))[first]["by"] == new


def test_the_unnamed_user_has_a_profile(memory):
    memory.note("I'm allergic to shellfish.", role="user")
    assert memory.profile(entity="User")["said"][0]["text"] == "I'm allergic to shellfish."


@pytest.mark.parametrize("is_indexed", [False, True])
def test_revising_a_fact_outdates_the_note_that_said_it_until_that_is_undone(memory, is_indexed):
    memory.configure(extraction="apply")
    memory.note("Orion depends on Redis.")
    memory.settle()
    [target] = [each["target"] for each in memory.lookup("Orion")["facts"]]
    revision = memory.revise(target=target, replacement=literal("Valkey"), detail="detailed")
    if is_indexed:
        memory.settle()
    fact, note = memory.search(text="Orion depends on Redis")["results"]
    assert fact["text"] == "Orion dependsOn Valkey"
    assert note["outdated"] == {"reason": "revised", "by": fact["id"]}

    memory.undo(episode=revision["episode"]["iri"])
    assert not any(mark for _, mark in marks(memory.search(text="Orion depends on Redis")))


def test_the_passage_is_shown_in_place_of_the_note(memory):
    filler = "We talked for a long while about the weather and about the football results. " * 3
    wanted = "The spare key to the cellar is under the green flower pot by the back door."
    memory.note(f"{filler}{wanted} {filler}", role="user")
    memory.settle()
    [result] = memory.search(text="Where is the spare key?")["results"]
    assert (result["text"], result["excerpt"]) == (wanted, True)


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("10.2.0.15", "10.2.0.15"),
        ("10.0.2.15", "10.0.2.15"),
        ("2.3.14", "v2.3.14"),
        ("v2.14.3",) * 2,
    ],
)
def test_an_identifier_is_matched_whole(memory, text, wanted):
    for each in ("10.0.2.15", "10.2.0.15", "v2.3.14", "v2.14.3"):
        memory.note(f"The server has {each} today.")
    memory.settle()
    assert texts(memory.search(text=text))[0] == f"The server has {wanted} today."


def test_a_day_can_be_asked_about(memory, clock):
    yesterday, earlier = (format_instant(clock() - days * DAY) for days in (1, 40))
    memory.note("We chose Postgres for billing.", occurredAt=yesterday)
    memory.note("We chose blue for the logo.", occurredAt=earlier)
    memory.note("I'm a nurse.", occurredAt=earlier)
    memory.settle()
    for text in ("What did we decide yesterday?", "What did I do yesterday?"):
        assert "Postgres" in texts(memory.search(text=text))[0]
    for day in (earlier[:10], ".".join(reversed(earlier[:10].split("-")))):
        assert "logo" in texts(memory.search(text=f"What did we choose on {day}?"))[0]


def test_days_are_those_of_the_askers_time_zone(memory):
    memory.note("We chose Postgres.", occurredAt="2025-06-10T12:00Z")
    memory.note("We chose Redis.", occurredAt="2025-06-09T12:00Z")
    memory.settle()
    asked = {"text": "What did we choose yesterday?", "scoringInstant": "2025-06-11T03:00Z"}
    assert texts(memory.search(**asked))[0] == "We chose Postgres."
    assert texts(memory.search(**asked, timeZone="America/Denver"))[0] == "We chose Redis."
    assert "timeZone" in memory.failure("search", **asked, timeZone="Mars/Base")["message"]


def test_a_notes_day_is_shown_in_its_own_offset(memory):
    memory.note("I adopted a greyhound.", role="user", occurredAt="2025-06-10T20:30-07:00")
    assert "\n2025-06-10 said" in memory.search(text="greyhound", format="markdown")["markdown"]
    assert "\n2025-06-10 said" in memory.context(text="greyhound")["markdown"]
