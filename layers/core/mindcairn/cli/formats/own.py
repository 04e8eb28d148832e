"""Mindcairn's own export."""

from mindcairn.cli.formats.files import Problem, SourceLine, SourceLines, TextFile
from mindcairn.features.transfer.parsing import RepeatedNotes


def read(file: TextFile) -> SourceLines:
    has_header = has_ended = False
    place, repeats = "", RepeatedNotes()
    for index, (place, value) in enumerate(file.json_items()):
        type_ = value.get("type") if isinstance(value, dict) else None
        if isinstance(value, Problem):
            yield value
        elif has_ended or (type_ == "header" and index > 0):
            yield Problem(place, "an export has one header, first, and one end, last.")
        else:
            yield SourceLine(place, repeats.numbered(value))
        has_header |= type_ == "header"
        has_ended |= type_ == "end"
    if has_header and not has_ended:
        yield Problem(place or "the last line", "the export was cut short: it has no end line.")
