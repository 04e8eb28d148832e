"""Words that the core scenarios share."""

from mindcairn.domain.episodes import EPISODES

EAST, WEST, EXTRA = "port:east", "port:west", "port:extra"


def years(start=None, end=None):
    bounds = {"from": start, "to": end}
    return {name: f"{year}-01-01T00:00:00Z" for name, year in bounds.items() if year}


def episodes(memory):
    return [episode for episode in memory.records(EPISODES) if episode.steps]


def node(name, kind="element"):
    return {"kind": "node", "iri": f"mem:{kind}/{name}"}
