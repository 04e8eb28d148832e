"""How well LoCoMo's questions find its observations, stored as facts through the HTTP API.

python -m benchmarks.observations PATH

Each conversation is a space, and each observation the fact `speaker observed "text"`. A question
counts if it is of categories 1-4 and its evidence names a turn. Its recall is the share of those
turns that the ten facts returned were observed in; it is a hit if that share is above zero.
"""

import argparse
import json
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any, Self

from benchmarks.scratch_stack import DevProcess, scratch_stack
from mindcairn.domain.limits import BATCH

TOOLS = ("recall", "recall_semantic")
TOP = 10

_TURN = re.compile(r"D\d+:\d+")
_ANSWERABLE = (1, 2, 3, 4)

Turns = set[str]


@dataclass(frozen=True)
class Question:
    text: str
    evidence: Turns

    def recall(self, found: Iterable[Turns]) -> float:
        return len(self.evidence & set().union(*found)) / len(self.evidence)


@dataclass(frozen=True)
class Conversation:
    id: str
    observations: dict[tuple[str, str], Turns]
    """By speaker and text."""
    questions: list[Question]

    @classmethod
    def of(cls, sample: dict[str, Any]) -> Self:
        sessions = [each for each in sample["conversation"].values() if isinstance(each, list)]
        turns = {turn["dia_id"] for session in sessions for turn in session}
        observations: defaultdict[tuple[str, str], Turns] = defaultdict(set)
        for session in sample["observation"].values():
            for speaker, observed in session.items():
                for text, cited in observed:
                    observations[speaker, text] |= _turns_in(cited)
        questions = [
            Question(each["question"], evidence)
            for each in sample["qa"]
            if each["category"] in _ANSWERABLE and (evidence := _turns_in(each["evidence"]) & turns)
        ]
        return cls(sample["sample_id"], observations, questions)


def _turns_in(cited: object) -> Turns:
    """Citations come as a string or as a list, and either may name several turns."""
    return set(_TURN.findall(str(cited)))


def load(stack: DevProcess, conversation: Conversation) -> None:
    facts = [
        {"s": speaker, "p": "observed", "o": {"kind": "literal", "value": text}}
        for speaker, text in conversation.observations
    ]
    for start in range(0, len(facts), BATCH):
        stack.call(conversation.id, "write", facts=facts[start : start + BATCH])
    stack.settle(conversation.id)


def ask(stack: DevProcess, tool: str, conversation: Conversation, question: Question) -> float:
    reply = stack.call(conversation.id, tool, text=question.text, limit=TOP)
    if degraded := reply.get("degraded"):
        raise RuntimeError(f"{tool} was degraded by {degraded}, so its figure would mislead.")
    return question.recall(
        conversation.observations[fact["s"]["name"], fact["o"]["value"]] for fact in reply["facts"]
    )


def report(name: str, recalls: list[float]) -> None:
    hits = fmean(recall > 0 for recall in recalls)
    print(f"{name:16} evidence recall {fmean(recalls):.3f}  hit rate {hits:.3f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("locomo", type=Path, help="a file in the layout of locomo10.json")
    arguments = parser.parse_args()
    conversations = list(map(Conversation.of, json.loads(arguments.locomo.read_bytes())))
    asked = [(each, question) for each in conversations for question in each.questions]
    stored = sum(len(each.observations) for each in conversations)
    print(f"{stored} observations, {len(asked)} questions, top {TOP}")
    # Many turns gave no observation, so even returning every fact would fall short.
    report("every fact", [question.recall(each.observations.values()) for each, question in asked])

    with scratch_stack() as stack:
        for conversation in conversations:
            load(stack, conversation)
        for tool in TOOLS:
            report(tool, [ask(stack, tool, *each) for each in asked])


if __name__ == "__main__":
    main()
