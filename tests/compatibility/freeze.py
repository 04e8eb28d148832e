"""Keeps what this version stores and offers, for later ones to be tested against.

Run it once for a release: python -m tests.compatibility.freeze
"""

import gzip
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

from benchmarks.scratch_stack import COMMAND, scratch_stack
from mindcairn import __version__
from tests.compatibility.surface import surface

RELEASES = Path(__file__).with_name("releases")


def main():
    folder = RELEASES / __version__
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "surface.txt").write_text("".join(f"{line}\n" for line in sorted(surface())))
    with scratch_stack() as dev:
        for command in (["demo"], ["export", folder / "export.jsonl", "--space", "demo"]):
            subprocess.run([COMMAND, *command, "--data", dev.data], check=True)
            dev.settle("demo")
        with closing(sqlite3.connect(dev.data / "table.sqlite")) as table:
            dump = "\n".join(table.iterdump())
    (folder / "table.sql.gz").write_bytes(gzip.compress(dump.encode(), mtime=0))


if __name__ == "__main__":
    main()
