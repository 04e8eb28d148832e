"""Has BM25 or Mem0 answer the same questions, with the local stack's own embedding model."""

import json
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.scratch_stack import DevProcess
from mindcairn.local.data_folder import OPERATOR, DataFolder

_HERE = Path(__file__).parent
_PYTHON = _HERE.parent / ".tools/rivals/bin/python"


class Answer(NamedTuple):
    found: list[int]
    """Positions among the space's texts."""
    seconds: float


def require_rivals() -> None:
    if not _PYTHON.exists():
        raise SystemExit("Run `make rivals` first.")


def ask_rival(
    rival: str, stack: DevProcess, spaces: Sequence[tuple[list[str], list[str]]]
) -> list[Answer]:
    """Each space is its texts and its questions. The answers are in the order of the questions."""
    operator = DataFolder(stack.data).read(OPERATOR)
    request = {
        "rival": rival,
        "provider": {"url": f"{operator['endpoint']}/v1", "key": operator["password"]},
        "spaces": [{"texts": texts, "questions": questions} for texts, questions in spaces],
    }
    command = [_PYTHON, _HERE / "rivals/answer.py"]
    done = subprocess.run(command, input=json.dumps(request), capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{rival} failed:\n{done.stderr[-2000:]}")
    return [Answer(**each) for each in json.loads(done.stdout)]
