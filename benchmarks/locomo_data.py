"""Reads a file in the layout of LoCoMo's locomo10.json (Maharana et al., ACL 2024)."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

CATEGORIES = {1: "multi-evidence", 2: "temporal", 3: "inference", 4: "single"}

_TURN = re.compile(r"D\d+:\d+")

Turns = set[str]


@dataclass(frozen=True)
class Question:
    text: str
    evidence: Turns
    category: str

    def recall(self, found: Iterable[Turns]) -> float:
        return len(self.evidence & set().union(*found)) / len(self.evidence)


@dataclass(frozen=True)
class Conversation:
    id: str
    speakers: tuple[str, str]
    notes: dict[str, dict[str, str]]
    """Each turn as `remember` takes it, in order, by the id that evidence cites."""
    observations: dict[tuple[str, str], Turns]
    """By speaker and text."""
    questions: list[Question]
    """Those of categories 1-4 whose evidence names a turn."""

    @classmethod
    def of(cls, sample: dict[str, Any]) -> Self:
        talk = sample["conversation"]
        sessions = [name for name, turns in talk.items() if isinstance(turns, list)]
        sessions.sort(key=lambda name: int(name.rpartition("_")[2]))
        notes = {
            turn["dia_id"]: _note(talk, name, turn) for name in sessions for turn in talk[name]
        }
        observations: defaultdict[tuple[str, str], Turns] = defaultdict(set)
        for session in sample.get("observation", {}).values():
            for speaker, observed in session.items():
                for text, cited in observed:
                    observations[speaker, text] |= _turns_in(cited)
        questions = [
            Question(each["question"], evidence, CATEGORIES[each["category"]])
            for each in sample["qa"]
            if each["category"] in CATEGORIES
            and (evidence := _turns_in(each["evidence"]) & {*notes})
        ]
        speakers = talk["speaker_a"], talk["speaker_b"]
        return cls(sample["sample_id"], speakers, notes, observations, questions)

    def borrowed(self, other: Self, question: Question) -> str:
        """Another conversation's question, asked of this one's speakers."""
        names = dict(zip(other.speakers, self.speakers, strict=True))
        return re.sub(
            rf"\b({'|'.join(map(re.escape, names))})\b", lambda m: names[m[1]], question.text
        )


def read_conversations(path: Path) -> list[Conversation]:
    return [Conversation.of(sample) for sample in json.loads(path.read_bytes())]


def _note(talk: dict[str, Any], session: str, turn: dict[str, str]) -> dict[str, str]:
    when = datetime.strptime(talk[f"{session}_date_time"], "%I:%M %p on %d %B, %Y").replace(
        tzinfo=UTC
    )
    photo = f" [photo: {turn['blip_caption']}]" if turn.get("blip_caption") else ""
    return {
        "content": turn["text"] + photo,
        "speaker": turn["speaker"],
        "conversation": session,
        "occurredAt": when.isoformat(),
    }


def _turns_in(cited: object) -> Turns:
    """Citations come as a string or as a list, and either may name several turns."""
    return set(_TURN.findall(str(cited)))
