import json
from contextlib import closing
from dataclasses import replace

import pytest

from mindcairn.adapters.embedded_index.index import EmbeddedIndex
from mindcairn.cli import operator, progress, tenant
from mindcairn.domain.episodes import EPISODES
from mindcairn.features.erasure import tenant as tenants
from mindcairn.indexing import reindex
from tests.support.service import texts


@pytest.fixture(autouse=True)
def work_while_waiting(service, monkeypatch):
    class Time:
        sleep = staticmethod(lambda _: service.settle())

    monkeypatch.setattr(progress, "time", Time)
    monkeypatch.setattr(tenant, "connect", lambda *_: service.app)


def test_audit_lists_and_verify_exits_by_its_finding(cli, memory):
    memory.add("Ana", "likes", "Tea")
    memory.settle()

    assert "created fact: Ana likes Tea" in cli("audit --record Ana").out
    head = json.loads(cli("audit verify --json").out)["head"]
    assert "Verified 1 block, 1 episode" in cli("audit verify --head", head).out
    assert "rewritten" in cli("audit verify --head", "1:" + "0" * 64, code=1).out

    [episode] = memory.records(EPISODES)
    memory.service.app.store.put_all(memory.owner, [replace(episode, tool="judge")])
    assert episode.iri in cli("audit verify", code=1).out


def test_audit_tells_a_note_and_a_proposal_from_a_fact(cli, memory, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    cli("remember Orion depends on Kafka.")
    memory.settle()

    listed = cli("audit").out
    assert "created note: Orion depends on Kafka." in listed
    assert "created proposal: Orion dependsOn Kafka" in listed
    assert "fact:" not in listed


def test_erase_asks_first_and_waits(cli, memory):
    memory.add("Ana", "likes", "Tea")

    assert "would erase 1 fact, 2 entities" in cli("erase --entity Ana --dry-run").out
    cli("erase --entity Ana", stdin="n\n", code=1)
    cli("erase --yes", code=2)
    assert "Erased 1 fact, 2 entities" in cli("erase --entity Ana", stdin="y\n").out
    assert "Erased the space" in cli("erase --whole-space --yes").out


def test_reindex_fills_an_index_that_was_lost(cli, memory, monkeypatch, tmp_path):
    app = memory.service.app
    monkeypatch.setattr(operator, "connect", lambda *_: app)
    # The table holds other tests' tenants too.
    monkeypatch.setattr(reindex, "TENANTS", replace(reindex.TENANTS, prefix=memory.tenant))
    memory.add("Ana", "likes", "Tea")
    memory.settle()

    with closing(EmbeddedIndex(tmp_path / "index")) as app.index:
        assert texts(memory.search(text="tea")) == []
        assert cli("reindex").out.startswith("Reindexed ")
        assert texts(memory.search(text="tea")) == ["Ana likes Tea"]


def test_an_operator_deletes_a_tenant(cli, memory, monkeypatch):
    monkeypatch.setattr(tenants, "_KEYS_LAPSE", 0)
    monkeypatch.setattr(tenants, "_POLL", 0)
    memory.add("Ana", "likes", "Tea")

    cli("tenant delete", memory.tenant, stdin="n\n", code=1)
    cli("tenant delete --yes", memory.tenant)

    assert memory.items() == {}
    cli("tenant delete --yes", memory.tenant, code=4)
