import gc

from moto.core.common_models import BaseModel


def test_a_search_leaves_nothing_of_ours_for_the_collector(memory):
    """On a large heap the collector comes rarely, so cycles would look like a leak."""
    turns = [{"content": f"Pallet {n} went to the depot.", "speaker": "Ana"} for n in range(5)]
    memory.remember(notes=turns, conversation="c")
    memory.add("Depot", "holds", "Pallets")
    memory.settle()
    gc.collect()
    gc.set_debug(gc.DEBUG_SAVEALL)
    try:
        assert memory.search(text="where did the pallets go")["results"]
        gc.collect()
        modules = {type(each).__module__ for each in gc.garbage}
    finally:
        gc.set_debug(0)
        gc.garbage.clear()
    assert [name for name in modules if name.startswith("mindcairn")] == []


def test_the_emulator_keeps_nothing_of_a_read(memory):
    def emulator_objects():
        gc.collect()
        return sum(issubclass(type(each), BaseModel) for each in gc.get_objects())

    memory.add("Orion", "uses", "Redis")
    before = emulator_objects()
    assert memory.lookup("Orion")["facts"]
    assert emulator_objects() <= before
