import json
from contextlib import suppress
from dataclasses import replace

import pytest

from mindcairn.domain.extraction import rules
from mindcairn.domain.instants import SECOND
from mindcairn.domain.jobs import LEASE, MAX_ATTEMPTS, Status, jobs_with
from mindcairn.domain.trails import TRAILS
from mindcairn.indexing import reindex
from tests.support.faults import DownEmbedder, FixedEmbedder, aws_error
from tests.support.service import at_once, fact, objects, texts, triples


class Killed(BaseException):
    """Nothing catches it, as nothing catches the end of a container."""


def deliver(memory, job, times=1):
    body = json.dumps([*memory.owner, job.id])
    records = [{"messageId": f"m{n}", "body": body} for n in range(times)]
    return memory.service.stack.functions.invoke("worker", {"Records": records})


def test_killed_at_every_step_and_delivered_twice_a_job_still_files_each_proposal_once(
    memory, faults, clock
):
    for last_call in range(1, 100):
        space = memory.in_space(f"killed-at-{last_call}")
        sent = [
            {"content": "Orion depends on Kafka. Ines owns Billing."},
            {"content": "Ines owns Billing!"},
        ]
        notes = space.remember(notes=sent)["notes"]
        space.service.index()
        [job] = space.records(jobs_with(Status.PENDING))
        calls = iter(range(1, 1000))

        def die(_, calls=calls, last_call=last_call):
            if next(calls) >= last_call:
                raise Killed

        faults.on("*", die)
        try:
            deliver(space, job)
            has_survived = True
        except Killed:
            has_survived = False
        faults.clear()
        clock.advance(seconds=LEASE / SECOND)
        assert deliver(space, job, times=2) == {"batchItemFailures": []}

        assert [space.get(id=each["id"])["status"] for each in notes] == ["processed"] * 2
        queue = space.proposals()["proposals"]
        evidence = {triples(each)[0][1]: 1 + len(each.get("moreEvidence", ())) for each in queue}
        assert (len(queue), evidence) == (2, {"dependsOn": 1, "owns": 2})
        if has_survived:
            break
    assert 10 < last_call < 99


def test_only_the_message_that_failed_comes_again(memory, faults):
    other = memory.in_space("other")
    for space in (memory, other):
        space.note("Orion depends on Kafka.")
    memory.service.index()
    bodies = [
        json.dumps([*s.owner, s.records(jobs_with(Status.PENDING))[0].id]) for s in (memory, other)
    ]
    faults.on(
        "*",
        lambda request: (
            aws_error("InternalServerError") if "#other#" in json.dumps(request) else None
        ),
    )
    records = [{"messageId": f"m{n}", "body": body} for n, body in enumerate([*bodies, "garbage"])]
    reply = memory.service.stack.functions.invoke("worker", {"Records": records})
    assert {each["itemIdentifier"] for each in reply["batchItemFailures"]} == {"m1", "m2"}
    assert len(memory.proposals()["proposals"]) == 1


def test_the_sweep_finds_work_whose_stream_record_or_message_was_lost(memory, clock):
    stack = memory.service.stack
    note = memory.note("Orion depends on Kafka.")
    stack.emulator.table.stream.clear()
    assert stack.event_sources.run_schedule()["commits"] == 0
    clock.advance(seconds=180)
    assert stack.event_sources.run_schedule()["commits"] == 1
    memory.service.lose_messages()
    memory.settle()
    assert (memory.get(id=note)["status"], memory.status()["pending"]) == ("pending", 1)
    clock.advance(seconds=700)
    assert stack.event_sources.run_schedule()["jobs"] == 1
    memory.settle()
    assert (memory.get(id=note)["status"], memory.status()["pending"]) == ("processed", 0)


def test_one_notes_failure_is_its_own(memory, clock, monkeypatch):
    extract = rules.extract
    monkeypatch.setattr(
        rules, "extract", lambda u, m: 1 / 0 if "cursed" in u.text else extract(u, m)
    )
    notes = memory.remember(notes=[{"content": "cursed"}, {"content": "Ines owns Billing."}])[
        "notes"
    ]
    memory.service.outlast_retries(clock)
    assert [memory.get(id=each["id"])["status"] for each in notes] == ["failed", "processed"]
    assert [each["text"] for each in memory.search(text="cursed")["results"]] == ["cursed"]


def test_a_note_that_kills_every_worker_fails_alone(memory, clock, monkeypatch):
    def extract(utterance, _):
        if "cursed" in utterance.text:
            raise Killed
        return []

    texts = [f"Orion depends on Kafka. It is {each}." for each in ("cursed", "harmless")]
    notes = memory.remember(notes=[{"content": text} for text in texts])["notes"]
    memory.service.index()
    monkeypatch.setattr(rules, "extract", extract)
    for _ in range(2 * MAX_ATTEMPTS):
        for job in memory.records(jobs_with(Status.PENDING)):
            with suppress(Killed):
                deliver(memory, job)
        clock.advance(seconds=LEASE / SECOND)
    assert [memory.get(id=each["id"])["status"] for each in notes] == ["failed", "processed"]


def test_vectors_that_the_provider_could_not_give_are_added_after_retry(memory, clock):
    app, working = memory.service.app, memory.service.app.embedder
    app.embedder = DownEmbedder()
    note = memory.note("My dog needs a walk every morning")
    memory.add("Ana", "drives", "Volvo")
    memory.service.outlast_retries(clock)
    assert memory.search(text="dog")["degraded"] == ["embeddings"]
    assert (memory.get(id=note)["status"], memory.status()["counts"]["failedJobs"]) == ("failed", 2)

    app.embedder = working
    assert memory.search(text="puppy exercise")["results"] == []
    at_once(memory.retry, memory.retry)
    memory.settle()
    assert texts(memory.search(text="puppy exercise")) == ["My dog needs a walk every morning"]
    assert objects(memory.recall_semantic(text="which car is owned")) == ["Volvo"]
    assert memory.get(id=note)["status"] == "processed"


def test_turning_embed_content_on_or_off_reindexes_the_space(memory):
    memory.configure(embedContent=False)
    memory.note("My dog needs a walk every morning")
    for embeds, found in ((False, 0), (True, 1), (False, 0), (True, 1)):
        memory.configure(embedContent=embeds)
        memory.settle()
        assert len(memory.search(text="puppy exercise")["results"]) == found


@pytest.mark.parametrize("is_whole_index", [False, True])
def test_reindexing_changes_the_model_while_search_goes_on(
    memory, own_index, monkeypatch, is_whole_index
):
    app = memory.service.app
    monkeypatch.setattr(reindex, "_RECORDS_PER_STEP", 7)
    # The table holds other tests' tenants too.
    monkeypatch.setattr(reindex, "TENANTS", replace(reindex.TENANTS, prefix=memory.tenant))
    spaces = [memory, memory.in_space("second")] if is_whole_index else [memory]
    for space in spaces:
        space.write(facts=[fact("Depot", "stocks", f"Part {n}") for n in range(12)])
        space.note("The depot opens at six")
        space.recall_semantic(text="depot stocks")
    memory.settle()
    app.embedder = FixedEmbedder(model="another")
    assert memory.search(text="depot")["degraded"] == ["embedding_space"]

    if is_whole_index:  # As after a deployment with another model: nobody runs a command.
        app.embedding_model = "another"
        memory.service.stack.event_sources.run_schedule()
        assert "index_rebuild" in memory.context()["degraded"]
    else:
        memory.reindex()
    memory.service.stack.event_sources.poll_queue()
    memory.add("Depot", "stocks", "Rope")
    while memory.service.stack.event_sources.poll_queue():
        memory.service.index()
        assert len(memory.recall(text="depot")["facts"]) == 13
    assert {trail.model for trail in memory.records(TRAILS)} == {"another"}
    for space, count in zip(spaces, (14, 13), strict=False):
        reply = space.search(text="unrelated", limit=20)  # Every fixed vector is the same.
        assert (len(reply["results"]), reply.get("degraded")) == (count, None)
    assert "degraded" not in memory.context()


def test_only_a_note_that_may_yield_something_takes_a_job(memory, monkeypatch):
    extract = rules.extract
    monkeypatch.setattr(rules, "extract", lambda u, m: 1 / 0 if "odd" in u.text else extract(u, m))
    texts = ["Is it late?", "Orion depends on Kafka.", "An odd one.", "word " * 40]
    notes = memory.remember(notes=[{"content": text} for text in texts])["notes"]
    memory.service.index()
    statuses = [memory.get(id=each["id"])["status"] for each in notes]
    assert statuses == ["processed", "pending", "pending", "pending"]
