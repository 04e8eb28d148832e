"""What trails add for paraphrases when stored text may not be embedded. See docs/search.md.

python -m benchmarks.trails
"""

import tomllib
from pathlib import Path
from typing import NamedTuple

from benchmarks.scratch_stack import DevProcess, scratch_stack

_TOP = 3


class Case(NamedTuple):
    subject: str
    predicate: str
    object: str
    keywords: str
    paraphrase: str


def found(stack: DevProcess, space: str, cases: dict[str, Case], *, abstain: bool = True) -> str:
    """How many paraphrases have their fact first, and in the top three."""
    firsts = tops = 0
    for iri, case in cases.items():
        reply = stack.call(space, "search", text=case.paraphrase, limit=_TOP, abstain=abstain)
        ids = [each["id"] for each in reply["results"]]
        firsts, tops = firsts + (ids[:1] == [iri]), tops + (iri in ids)
    return f"{firsts} | {tops}"


def load(stack: DevProcess, space: str, cases: list[Case], *, embeds: bool) -> dict[str, Case]:
    stack.ask("PATCH", f"/v1/spaces/{space}", {"embedContent": embeds})
    written = {}
    for case in cases:
        fact = {"s": case.subject, "p": case.predicate, "o": case.object}
        written[stack.call(space, "write", facts=[fact])["facts"][0]["target"]["iri"]] = case
    stack.settle(space)
    return written


def main() -> None:
    rows = tomllib.loads(Path(__file__).with_name("paraphrases.toml").read_text())["cases"]
    cases = [Case(*row) for row in rows]
    print(f"| Of {len(cases)} paraphrases | first | in the top {_TOP} |\n|---|---|---|")
    with scratch_stack() as stack:
        private = load(stack, "private", cases, embeds=False)
        print(f"| `embedContent: false`, no trails | {found(stack, 'private', private)} |")
        for case in cases:
            stack.call("private", "search", text=case.keywords)
        stack.settle("private")
        print(f"| after one keyword search for each fact | {found(stack, 'private', private)} |")
        embedded = load(stack, "embedded", cases, embeds=True)
        print(f"| `embedContent: true`, no trails | {found(stack, 'embedded', embedded)} |")
        ungated = found(stack, "embedded", embedded, abstain=False)
        print(f"| the same, with `abstain: false` | {ungated} |")


if __name__ == "__main__":
    main()
