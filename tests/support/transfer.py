"""Exports and imports through the real handlers, and what makes two spaces the same."""

import json
import re

_ID = re.compile(r"mem:(relationship|note|proposal)/[a-z0-9]+")


def exported(memory, **options):
    page = memory.export(**options)
    lines = page["lines"]
    while "nextCursor" in page:
        page = memory.export(cursor=page["nextCursor"], **options)
        lines += page["lines"]
    return lines


def of_type(memory, type_):
    return [line for line in exported(memory) if line["type"] == type_]


def imported(memory, lines, size=100, **options):
    """How many lines added something."""
    batches = (lines[start : start + size] for start in range(0, len(lines), size))
    replies = [memory.call("import", lines=batch, **options) for batch in batches]
    return sum(sum(reply["added"].values()) for reply in replies)


def portable(value):
    """Without ids, and without the orders that follow from them."""
    if isinstance(value, dict):
        return {name: portable(item) for name, item in value.items()}
    if isinstance(value, list):
        return sorted(map(portable, value), key=json.dumps)
    return _ID.sub(r"\1", value) if isinstance(value, str) else value


def contents(memory):
    header, *lines = exported(memory)
    return portable([header["settings"], *lines])


def stated(memory):
    """The current facts, as sorted triples of names and values."""
    current = (line for line in of_type(memory, "fact") if "retiredAt" not in line)
    return sorted(
        (f["s"]["name"], f["p"], f["o"].get("name", f["o"].get("value"))) for f in current
    )


def live_notes(memory):
    return [line for line in of_type(memory, "note") if "forgottenAt" not in line]
