"""The memory of `mindcairn dev` under calls that store nothing new, so any growth is a leak.

python -m benchmarks.soak [--notes 20000] [--minutes 20]
"""

import argparse
import time

from benchmarks.scratch_stack import DevProcess, resident_megabytes, scratch_stack
from benchmarks.workload import Workload

_SPACE = "soaked"
_READINGS = 10
_FACT = {"s": "Orion", "p": "uses", "o": "Redis"}
_MESSAGES = [{"role": "user", "content": "Is Orion up?"}, {"role": "assistant", "content": "Yes."}]


def main() -> None:
    parser = argparse.ArgumentParser(description="Watch the local stack's memory.")
    parser.add_argument("--notes", type=int, default=20_000)
    parser.add_argument("--minutes", type=float, default=20)
    options, work, calls = parser.parse_args(), Workload(), 0
    with scratch_stack() as stack:
        work.fill(stack, _SPACE, options.notes)
        for reading in range(1, _READINGS + 1):
            until = time.monotonic() + options.minutes * 60 / _READINGS
            while time.monotonic() < until:
                calls += len(_round(stack, work))
            minutes, memory = options.minutes * reading / _READINGS, _megabytes(stack)
            print(f"After {minutes:g} minutes and {calls:,} calls: {memory:.1f} MB", flush=True)


def _round(stack: DevProcess, work: Workload) -> list[object]:
    for_mem0 = {"query": work.question(), "filters": {"user_id": _SPACE}}
    return [
        stack.call(_SPACE, "search", text=work.question(), kinds=["note"]),
        stack.call(_SPACE, "context", text=work.question()),
        stack.ask("POST", "/v3/memories/search/", for_mem0),
        stack.call(_SPACE, "remember", messages=_MESSAGES, conversation="sent-again"),
        stack.call(_SPACE, "write", facts=[_FACT]),
        stack.call(_SPACE, "recall", iris=[_FACT["s"]]),
    ]


def _megabytes(stack: DevProcess) -> float:
    return resident_megabytes(stack.process.pid).now


if __name__ == "__main__":
    main()
