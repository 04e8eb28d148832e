"""A line as it was sent: which model it is, what is wrong with it, and the texts in it."""

import json
from collections import Counter
from collections.abc import Iterator
from hashlib import sha256
from typing import Any

from pydantic import ValidationError
from pydantic.alias_generators import to_camel

from mindcairn.domain.errors import InvalidInput
from mindcairn.engine.validation import cause_of, place_of, refusal
from mindcairn.features.transfer.lines import (
    EndLine,
    EntityLine,
    FactLine,
    HeaderLine,
    Line,
    NoteLine,
    PlainFactLine,
    ProposalLine,
    VersionLine,
)

_TYPES: dict[str, type[Line]] = {
    "header": HeaderLine,
    "entity": EntityLine,
    "note": NoteLine,
    "version": VersionLine,
    "proposal": ProposalLine,
    "fact": FactLine,
    "end": EndLine,
}
# Pydantic's own words for these name our classes.
_CAUSES = {"extra_forbidden": "no such field", "model_type": "give a name as text, or an object"}
_HISTORY = {to_camel(name) for name in FactLine.model_fields.keys() - PlainFactLine.model_fields}


def parse_line(sent: Any) -> Line:
    if not isinstance(sent, dict) or str(sent.get("type")) not in _TYPES:
        raise InvalidInput(f"give an object whose type is one of {', '.join(_TYPES)}.")
    fields = {name: value for name, value in sent.items() if name != "type"}
    is_plain = sent["type"] == "fact" and "changes" not in sent
    if is_plain and (historic := sorted(_HISTORY.intersection(sent))):
        raise InvalidInput(f"{historic[0]}: only a fact with changes takes it. Leave it out.")
    try:
        return (PlainFactLine if is_plain else _TYPES[sent["type"]]).model_validate(fields)
    except ValidationError as error:
        problem = error.errors(include_url=False, include_input=False)[0]
        place, cause = place_of(problem), _CAUSES.get(problem["type"], cause_of(problem))
        raise refusal([problem], f"{place}: {cause}." if place else f"{cause}.") from None


class RepeatedNotes:
    """Gives an id to each later copy of a note line that has none: people repeat themselves."""

    def __init__(self) -> None:
        self._seen: Counter[str] = Counter()

    def numbered(self, line: Any) -> Any:
        if not isinstance(line, dict) or line.get("type") != "note" or line.get("id"):
            return line
        digest = sha256(json.dumps(line, sort_keys=True).encode()).hexdigest()[:32]
        self._seen[digest] += 1
        return line if self._seen[digest] == 1 else line | {"id": f"{digest}#{self._seen[digest]}"}


def texts_in(value: Any) -> Iterator[str]:
    """Every string of a line, so that no field escapes screening."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        yield from (text for item in value for text in texts_in(item))
    elif isinstance(value, dict):
        for name, item in value.items():
            # Some credentials are known only by the name that stands before them.
            yield from [f"{name}: {item}"] if isinstance(item, str) else [name, *texts_in(item)]
