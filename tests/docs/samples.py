"""The code samples of a Markdown page, and a reader who types them in one after another."""

import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt

LANGUAGES = {"sh": "sh", "bash": "sh", "shell": "sh", "python": "python", "py": "python"}
USUAL_URL = re.compile(r"http://(?:127\.0\.0\.1|localhost):8765")

_NEEDS = re.compile(r"<!-- needs: (\S.*?) -->\s*")
_OUTPUT = "<!-- output -->"
_VARYING = re.compile(r"\d{4}-\d\d-\d\d|(?<=mem:note/)\w+")


@dataclass(frozen=True)
class Sample:
    line: int
    language: str
    code: str
    needs: str | None
    """Why it is not run, from a comment just above it: `<!-- needs: aws -->`."""
    output: str | None
    """What it prints, from a block just below it that is marked `<!-- output -->`."""


def samples_in(markdown):
    tokens = [None, *MarkdownIt().parse(markdown), None, None]
    for before, token, after, shown in zip(*(tokens[n:] for n in range(4)), strict=False):
        if token.type == "fence" and (language := LANGUAGES.get(token.info.partition(" ")[0])):
            mark = before and before.type == "html_block" and _NEEDS.fullmatch(before.content)
            output = shown.content if after and after.content.strip() == _OUTPUT else None
            needs = mark[1] if mark else None
            yield Sample(token.map[0] + 1, language, token.content, needs, output)


def without_dates_and_ids(output):
    return _VARYING.sub("*", output).strip()


class Reader:
    """Python's names, the shell's variables and the working folder carry over between samples."""

    def __init__(self, page, url, scratch):
        self._page, self._url, self._saved = page, url, Path(scratch) / ".environment"
        self._names = {"__name__": "__main__"}

    def follow(self, sample):
        code = USUAL_URL.sub(self._url, sample.code)
        if sample.language == "python":
            exec(compile("\n" * sample.line + code, self._page, "exec"), self._names)
        else:
            self._shell(code, sample.line)

    def _shell(self, code, line):
        save = f"/usr/bin/env -0 > '{self._saved}'"
        script = "\n" * (line - 1) + f"set -aeo pipefail\n{code}\n{save}"
        done = subprocess.run(
            ["bash", "-c", script, self._page],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=300,
        )
        sys.stdout.write(done.stdout)
        assert done.returncode == 0, f"{self._page}:{line} failed:\n{code}\n{done.stdout[-1500:]}"
        os.environ.update(each.split("=", 1) for each in self._saved.read_text().split("\0")[:-1])
        os.chdir(os.environ["PWD"])
