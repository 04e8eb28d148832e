"""What `mindcairn export` and `import` do. Each gives a report, and a sentence for people."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from mindcairn.cli import batches, export_file, progress, terminal
from mindcairn.cli.formats.detection import READERS, Format, detect
from mindcairn.cli.formats.files import Json, SourceLine, SourceLines, TextFile
from mindcairn.cli.formats.validation import check
from mindcairn.cli.vault.converters import CONVERTERS
from mindcairn.cli.vault.export import VaultWriter
from mindcairn.cli.vault.folder import Folder
from mindcairn.cli.vault.reading import SUFFIXES, read_folder
from mindcairn.cli.vault.sync import Sync
from mindcairn.client import Mindcairn
from mindcairn.domain.errors import InvalidInput

Report = tuple[Json, str]

_NAMED = 10
_PLURALS = {"entity": "entities", "fact": "facts", "note": "notes", "proposal": "proposals"}


@dataclass(frozen=True)
class Options:
    dry_run: bool = False
    encoding: str | None = None
    scope: list[str] | None = None
    extract: bool = False

    def defaults(self, line: Json) -> Json:
        """Fills in what a line does not say itself. An export's lines say it all."""
        if not isinstance(line, dict):
            return line
        takes_scope = line.get("type") in ("entity", "fact", "note") and "changes" not in line
        is_fresh_note = line.get("type") == "note" and "recordedAt" not in line
        defaults: Json = {"scope": self.scope} if self.scope and takes_scope else {}
        return defaults | ({"extract": True} if self.extract and is_fresh_note else {}) | line


def export_lines(memory: Mindcairn, path: Path | None, *, resume: bool, dry_run: bool) -> Report:
    counts: list[int] = []
    with progress.bar("Exporting") as advance:

        def count(lines: int) -> None:
            counts.append(lines)
            advance(lines)

        if dry_run:
            for page in memory.export():
                count(len(page["lines"]))
        elif path is None:
            export_file.stream(memory, sys.stdout.buffer, count)
        else:
            export_file.save(memory, path, count, resume=resume)
    did = "Would export" if dry_run else "Exported"
    return {"lines": sum(counts), "dryRun": dry_run}, f"{did} {sum(counts):,} lines."


def export_vault(memory: Mindcairn, folder: Path) -> Report:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InvalidInput(f"{folder} is not an empty folder. Name a new one.")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    writer = VaultWriter(folder)
    with progress.bar("Exporting") as advance:

        def lines() -> Iterator[Json]:
            for page in memory.export():
                yield from page["lines"]
                advance(len(page["lines"]))

        writer.write(lines())
    return {"files": writer.files}, f"Wrote {writer.files:,} files to {folder}."


def is_document(path: Path, encoding: str | None) -> bool:
    """A text file may hold a table or an export, whatever it is called."""
    if path.suffix.lower() not in SUFFIXES:
        return False
    with suppress(InvalidInput):
        return path.suffix.lower() in CONVERTERS or not detect(TextFile(path, encoding))
    return True


def import_file(memory: Mindcairn, path: Path, forced: str | None, options: Options) -> Report:
    file = TextFile(path, options.encoding)
    format_ = Format(forced) if forced else detect(file)

    def entries() -> SourceLines:
        for each in READERS[format_](file):
            yield (
                each._replace(line=options.defaults(each.line))
                if isinstance(each, SourceLine)
                else each
            )

    def within(space: str | None) -> Mindcairn:
        return memory.in_space(space or memory.space)

    total = check(entries(), lambda space: batches.status(within(space)))
    for warning in sorted(file.warnings):
        terminal.warn(warning)
    tally, spaces = batches.Tally(), []
    with progress.bar("Importing", total) as advance:
        valid = (each for each in entries() if isinstance(each, SourceLine))
        for space, lines in groupby(valid, key=lambda each: each.space):
            sent = batches.send(within(space), lines, dry_run=options.dry_run, advance=advance)
            tally.added += sent.added
            tally.unchanged += sent.unchanged
            spaces.append(within(space).space)
    added, unchanged = (
        {plural: counts[type_] for type_, plural in _PLURALS.items()}
        for counts in (tally.added, tally.unchanged)
    )
    took_settings = tally.added["header"] > 0
    report = {"format": format_, "added": added, "unchanged": unchanged, "settings": took_settings}
    words = f"{'Would add' if options.dry_run else 'Added'} {_listed(added) or 'nothing'}"
    words += ", with the file's settings." if took_settings else "."
    if any(unchanged.values()):
        words += f" There already: {_listed(unchanged)}."
    if spaces and spaces != [memory.space]:
        words += f" Each user has a space of their own: {_some_of(spaces)}."
    return report | {"spaces": spaces, "dryRun": options.dry_run}, words


def import_vault(
    memory: Mindcairn, path: Path, name: str | None, excludes: Sequence[str], options: Options
) -> Report:
    folder = Folder.open(path, memory.space, name, excludes)
    found = folder.files(SUFFIXES)
    with progress.bar("Reading", len(found), "files") as advance:
        contents = read_folder(folder, found, options.encoding, advance)
    contents = contents.with_defaults(options.defaults)
    sync = Sync(memory, folder, contents)
    plan = sync.plan
    if not options.dry_run:
        with progress.bar("Importing", len(plan.describe) + len(plan.remember)) as advance:
            sync.apply(advance)
    for warning in plan.warnings:
        terminal.warn(warning)
    files = dict(+plan.files)
    report = {"format": Format.MARKDOWN, "files": files, "dryRun": options.dry_run}
    done = "Would sync" if options.dry_run else "Synced"
    words = f"{done} the files: {_listed(files) or 'none'}."
    if contents.skipped:
        report["problems"] = problems = [f"{path}: {why}" for path, why in contents.skipped.items()]
        words += f" Left out, as they could not be imported: {len(problems):,}."
        for problem in problems:
            terminal.warn(problem)
    if kept_out := sorted(plan.kept_out):
        report["keptOut"] = kept_out
        words += (
            " What was erased, expired, forgotten, withdrawn or revised in the space stays out,"
            f" from {_some_of(kept_out)}."
        )
    return report, words


def _some_of(names: Sequence[str]) -> str:
    more = f" and {len(names) - _NAMED:,} more" if names[_NAMED:] else ""
    return ", ".join(names[:_NAMED]) + more


def _listed(counts: Mapping[str, int]) -> str:
    singular = {plural: type_ for type_, plural in _PLURALS.items()}
    return ", ".join(
        f"{count:,} {singular.get(name, name) if count == 1 else name}"
        for name, count in counts.items()
        if count
    )
