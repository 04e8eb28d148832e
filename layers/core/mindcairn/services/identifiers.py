"""Where an IRI is wanted, its bare id does as well."""

import re

NO_ID = "-"  # Nothing has it.
_ID = re.compile(r"[a-z0-9]{1,64}")


def bare_id(given: str, prefix: str) -> str:
    """The id to look for. What cannot be an id gives `NO_ID`."""
    id_ = given.removeprefix(prefix)
    return id_ if _ID.fullmatch(id_) else NO_ID
