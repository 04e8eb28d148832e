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
    folder.mkdir()  # What a release has frozen is never frozen again.
    (folder / "surface.txt").write_text("".join(f"{line}\n" for line in sorted(surface())))
    with scratch_stack() as dev:
        subprocess.run([COMMAND, "demo", "--data", dev.data], check=True)
        _add_what_the_demo_lacks(dev)
        dev.settle("demo")
        export = ["export", folder / "export.jsonl", "--space", "demo"]
        subprocess.run([COMMAND, *export, "--data", dev.data], check=True)
        with closing(sqlite3.connect(dev.data / "table.sqlite")) as table:
            dump = "\n".join(table.iterdump())
    (folder / "table.sql.gz").write_bytes(gzip.compress(dump.encode(), mtime=0))


def _add_what_the_demo_lacks(dev):
    said = [{"role": "user", "content": "Is it late?"}, {"role": "assistant", "content": "No."}]
    dev.call("demo", "remember", messages=said, conversation="history")
    [note] = dev.call("demo", "remember", content="A draft.", expiresAt="2200-01-01")["notes"]
    dev.call(
        "demo", "update_note", id=note["id"], content="Its final text.", metadata={"done": True}
    )


if __name__ == "__main__":
    main()
