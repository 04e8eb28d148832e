"""How well LoCoMo's questions find its observations, stored as facts through the HTTP API.

python -m benchmarks.observations PATH

Each conversation is a space, and each observation the fact `speaker observed "text"`. A question
counts if it is of categories 1-4 and its evidence names a turn. Its recall is the share of those
turns that the ten facts returned were observed in; it is a hit if that share is above zero.
"""

import argparse
from pathlib import Path
from statistics import fmean

from benchmarks.locomo_data import Conversation, Question, read_conversations
from benchmarks.scratch_stack import DevProcess, scratch_stack
from mindcairn.domain.limits import BATCH

TOOLS = ("recall", "recall_semantic")
TOP = 10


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
    conversations = read_conversations(arguments.locomo)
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
