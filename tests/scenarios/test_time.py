import pytest

from tests.support.scenarios import years
from tests.support.service import objects

Y2014 = "2014-01-01T00:00:00Z"


@pytest.fixture
def ports(memory):
    periods = {
        "old Oslo": years(2010, 2014),
        "Kiel": years(2014, 2018),
        "Oslo": years(2018),
        "Riga": None,
    }
    return {
        name: memory.add("Ferry", "homePort", name.removeprefix("old "), effective=effective)
        for name, effective in periods.items()
    }


def home_port(memory, when):
    return objects(memory.recall(text="home port", effectiveAt=when))


def test_11_intervals_make_distinct_facts(memory, ports):
    found = memory.lookup("Ferry")["facts"]
    assert len(found) == 4
    assert {each["target"]["iri"] for each in found} == {each["iri"] for each in ports.values()}


def test_12_from_is_inclusive_and_to_is_not(memory, ports):
    assert home_port(memory, "2013-12-31T23:59:59Z") == ["Oslo"]
    assert home_port(memory, Y2014) == ["Kiel"]


def test_13_every_mode_filters_by_time(memory, ports):
    assert objects(memory.lookup("Ferry", effectiveAt=Y2014)) == ["Kiel"]
    assert objects(memory.recall(around="Ferry", effectiveAt=Y2014)) == ["Kiel"]
    assert objects(memory.recall(labels=["Element"], effectiveAt=Y2014)) == ["Kiel"]
    assert objects(memory.recall_semantic(text="ferry home port", effectiveAt=Y2014)) == ["Kiel"]


def test_14_an_interval_can_be_revised(memory, ports):
    new = memory.revise(target=ports["Oslo"], replacement="Oslo", effective=years(2020))["target"]
    assert home_port(memory, "2019-01-01") == []
    assert home_port(memory, "2020-01-01") == ["Oslo"]
    history = memory.recall(history=new["iri"])["facts"]
    currency = {each["target"]["iri"]: each["transactionCurrent"] for each in history}
    assert (currency[ports["Oslo"]["iri"]], currency[new["iri"]]) == (False, True)


def test_15_revise_keeps_the_interval_unless_told(memory, ports):
    kept = memory.revise(target=ports["Kiel"], replacement="Gdynia")
    assert kept["fact"]["effective"] == years(2014, 2018)
    cleared = memory.revise(target=kept["target"], replacement="Gdynia", effective=None)
    assert cleared["fact"]["effective"] is None
    assert home_port(memory, "2016-01-01") == []


def test_16_an_empty_interval_is_always(memory):
    memory.add("Ferry", "homePort", "Oslo", effective={})
    assert memory.lookup("Ferry")["facts"][0]["effective"] == {}
    assert home_port(memory, "0001-01-01") == home_port(memory, "9999-12-31") == ["Oslo"]
