"""Evidence recall@10 and abstention on LoCoMo, through the public API. See docs/search.md.

python -m benchmarks.locomo PATH [--ablation] [--abstention] [--rivals] [--opensearch URL]
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, get_args

from rich.console import Console
from rich.progress import track

from benchmarks.charts import bar_chart
from benchmarks.locomo_data import CATEGORIES, Conversation, Question, Turns, read_conversations
from benchmarks.rivalry import ask_rival, require_rivals
from benchmarks.scratch_stack import DevProcess, scratch_stack
from mindcairn.domain.limits import NOTES
from mindcairn.domain.ranking.recipes import SEARCH, Stage

# These rank facts, or need a server of their own, so conversations cannot measure them.
_NOT_MEASURED = {"graph", "trail", "standing"}
_SWITCHES = [
    name for name in (*get_args(Stage), "neighbours", "intent") if name not in _NOT_MEASURED
]
_PROGRESS = Console(stderr=True)


class Evaluation:
    def __init__(self, stack: DevProcess, conversations: Sequence[Conversation]) -> None:
        self._stack = stack
        self._conversations = conversations
        self._turns: defaultdict[str, Turns] = defaultdict(set)
        self.asked = [(each, question) for each in conversations for question in each.questions]

    def load(self) -> None:
        for each in track(self._conversations, "Loading", console=_PROGRESS, transient=True):
            turns = list(each.notes)
            for start in range(0, len(turns), NOTES):
                batch = turns[start : start + NOTES]
                reply = self._stack.call(each.id, "remember", notes=[each.notes[t] for t in batch])
                for turn, kept in zip(batch, reply["notes"], strict=True):
                    if not kept["deduplicated"]:
                        self._turns[kept["id"]].add(turn)
            self._stack.settle(each.id)

    def recalls(self, name: str, stages: Mapping[str, bool]) -> list[float]:
        def recall(conversation: Conversation, question: Question) -> float:
            reply = self._search(conversation, question.text, abstain=False, stages=stages)
            return question.recall(self._turns[each["id"]] for each in reply["results"])

        return [
            recall(*each) for each in track(self.asked, name, console=_PROGRESS, transient=True)
        ]

    def rival_recalls(self, rival: str) -> list[float]:
        spaces = [
            (
                [f"{n['speaker']}: {n['content']}" for n in c.notes.values()],
                [q.text for q in c.questions],
            )
            for c in self._conversations
        ]
        with _PROGRESS.status(rival):
            answers = ask_rival(rival, self._stack, spaces)
        return [
            question.recall({list(conversation.notes)[at]} for at in answer.found)
            for (conversation, question), answer in zip(self.asked, answers, strict=True)
        ]

    def abstention(self, *, is_foreign: bool) -> tuple[float, int]:
        asked = [
            (space, space.borrowed(source, question))
            for space in self._conversations
            for source, question in self.asked
            if (source is not space) == is_foreign
        ]
        shown = track(asked, "Abstention", console=_PROGRESS, transient=True)
        return fmean(self._search(*each)["abstained"] for each in shown), len(asked)

    def row(self, name: str, recalls: Sequence[float]) -> str:
        means = self.means(recalls, lambda _, question: question.category)
        cells = [fmean(recalls), *(means.get(category, 0) for category in CATEGORIES.values())]
        return f"| {name} | {' | '.join(f'{cell:.3f}' for cell in cells)} |"

    def means(
        self, recalls: Sequence[float], group_of: Callable[[Conversation, Question], str]
    ) -> dict[str, float]:
        groups: defaultdict[str, list[float]] = defaultdict(list)
        for asked, recall in zip(self.asked, recalls, strict=True):
            groups[group_of(*asked)].append(recall)
        return {name: round(fmean(group), 3) for name, group in groups.items()}

    def _search(self, conversation: Conversation, text: str, **options: object) -> Any:
        reply = self._stack.call(conversation.id, "search", text=text, kinds=["note"], **options)
        if degraded := reply.get("degraded"):
            raise RuntimeError(f"A search was degraded by {degraded}, so the figure would mislead.")
        return reply


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Measure search on LoCoMo.")
    parser.add_argument("locomo", type=Path, help="a file in the layout of locomo10.json")
    parser.add_argument("--ablation", nargs="*", choices=_SWITCHES, help="flip these, or each")
    parser.add_argument("--abstention", action="store_true")
    parser.add_argument("--rivals", action="store_true", help="BM25 and Mem0; `make rivals` first")
    parser.add_argument("--opensearch", metavar="URL", help="in place of the embedded index")
    parser.add_argument("--chart", type=Path, metavar="SVG")
    return parser.parse_args()


def main() -> None:
    arguments = _arguments()
    if arguments.rivals:
        require_rivals()
    with scratch_stack(
        ["--opensearch", arguments.opensearch] if arguments.opensearch else []
    ) as stack:
        evaluation = Evaluation(stack, read_conversations(arguments.locomo))
        evaluation.load()
        runs: dict[str, list[float]] = {}

        def report(name: str, recalls: list[float]) -> None:
            runs[name] = recalls
            print(evaluation.row(name, recalls), flush=True)

        print(f"| Recall@10 of {len(evaluation.asked)} | all | {' | '.join(CATEGORIES.values())} |")
        print("|---" * (2 + len(CATEGORIES)) + "|")
        report("Mindcairn", evaluation.recalls("Asking", {}))
        for rival in ("BM25", "Mem0") if arguments.rivals else ():
            report(rival, evaluation.rival_recalls(rival))
        for name in () if arguments.ablation is None else arguments.ablation or _SWITCHES:
            label = f"without {name}" if name in SEARCH else f"with {name}"
            report(label, evaluation.recalls(label, {name: name not in SEARCH}))
        print("\nBy conversation:", evaluation.means(runs["Mindcairn"], lambda each, _: each.id))
        if arguments.chart:
            means = {name: fmean(recalls) for name, recalls in runs.items()}
            bar_chart(
                arguments.chart, "Evidence recall@10 on LoCoMo", means, highlighted=["Mindcairn"]
            )
        for whose in ("own", "foreign") if arguments.abstention else ():
            share, count = evaluation.abstention(is_foreign=whose == "foreign")
            print(f"Abstained on {share:.1%} of {count:,} {whose} questions", flush=True)


if __name__ == "__main__":
    main()
