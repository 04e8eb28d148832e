import pytest

from mindcairn.domain.errors import Conflict, NotFound
from mindcairn.engine.tenants import read_tenant
from mindcairn.features.admin.tenants import set_tenant_disabled
from mindcairn.features.erasure import retention
from mindcairn.features.erasure.tenant import start_deletion
from tests.support.service import objects


@pytest.fixture
def later(service, clock):
    def later(days):
        clock.advance(days=days)
        service.stack.event_sources.run_schedule()
        service.settle()

    return later


def spaces(memory):
    return [each["id"] for each in memory.list(kind="space")["items"]]


def test_old_notes_are_erased_with_what_came_of_them(memory, later, word, in_table):
    memory.configure(retentionDays=30, extraction="apply")
    memory.note(f"I live in {word}.", speaker="Ana")
    memory.add("Ana", "likes", "Tea")
    later(days=29)
    recent = memory.note("Hello")
    assert word in objects(memory.lookup("Ana"))

    later(days=2)

    assert not in_table(word)
    assert [each["id"] for each in memory.list(kind="note")["items"]] == [recent]
    assert objects(memory.lookup("Ana")) == ["Tea"]
    memory.configure(retentionDays=None)
    later(days=99)
    assert memory.get(id=recent)["content"] == "Hello"


def test_an_idle_space_is_erased_and_a_read_counts_as_use(memory, later, faults):
    memory.ask("PATCH", "/v1/tenant", {"defaults": {"user-*": {"idleDays": 10}}})
    read, watched = memory.in_space("user-read"), memory.in_space("user-watched")
    for each in (memory, read, watched):
        each.note("Hello")
    later(days=6)
    watched.status()
    faults.calls.clear()
    for _ in range(3):
        read.list(kind="note")
    assert faults.calls["BatchWriteItem"] == 1

    later(days=6)
    assert spaces(memory) == ["default", "user-read"]
    memory.configure(idleDays=10)  # Its twelve idle days do not count.
    later(days=6)
    assert spaces(memory) == ["default"]


def test_idle_days_that_an_undo_brings_back_count_from_the_undo(memory, later):
    memory.configure(idleDays=10)
    memory.configure(idleDays=None)
    turned_off = memory.audit()["episodes"][0]["id"]
    later(days=30)
    memory.undo(episode=turned_off)

    later(days=1)
    assert spaces(memory) == ["default"]
    later(days=11)
    assert spaces(memory) == []


@pytest.mark.parametrize("setting", ["idleDays", "retentionDays"])
def test_a_setting_that_is_lifted_at_the_last_moment_erases_nothing(
    memory, later, monkeypatch, setting
):
    def start_late(*arguments, start=retention.start_erasure):
        memory.configure(**{setting: None})
        return start(*arguments)

    memory.configure(**{setting: 10})
    note = memory.note("Hello")
    monkeypatch.setattr(retention, "start_erasure", start_late)
    later(days=11)
    assert memory.status()["settings"].get(setting) is None
    assert memory.get(id=note)["content"] == "Hello"


def test_a_deleted_tenant_leaves_nothing(memory, service, clock, word):
    neighbour = service.tenant(memory.tenant + "x")
    for each in (memory, memory.in_space(word), memory.in_space("gone"), neighbour):
        each.add("Ana", "likes", "Tea")
    memory.in_space("gone").erase(space=True)
    memory.settle()

    start_deletion(service.app, memory.tenant)
    assert memory.refusal("audit") == "unauthenticated"
    with pytest.raises(Conflict):
        set_tenant_disabled(service.app, memory.tenant, is_disabled=False)
    service.outlast_retries(clock)

    assert memory.items() == {}
    with pytest.raises(NotFound):
        read_tenant(service.app, memory.tenant)
    assert objects(neighbour.recall(text="tea")) == ["Tea"]
    assert service.tenant(memory.tenant).recall(text="tea")["facts"] == []
