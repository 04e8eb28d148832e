"""Runs in the rivals' environment. Reads notes and questions, and writes each one's top ten.

Its input and output are JSON, on its standard streams: see benchmarks/rivalry.py.
"""

import json
import os
import sys
import tempfile
import time
from collections.abc import Callable
from typing import Any

Search = Callable[[str], list[int]]

_TOP = 10


def bm25(texts: list[str], _: dict[str, str], __: str) -> Search:
    import bm25s  # type: ignore[import-not-found]
    import Stemmer

    options = {
        "stopwords": "en_plus",
        "stemmer": Stemmer.Stemmer("english"),
        "show_progress": False,
    }
    index = bm25s.BM25()
    index.index(bm25s.tokenize(texts, **options), show_progress=False)

    def search(text: str) -> list[int]:
        found, _ = index.retrieve(bm25s.tokenize([text], **options), k=_TOP, show_progress=False)
        return [int(number) for number in found[0]]

    return search


def mem0(texts: list[str], provider: dict[str, str], folder: str) -> Search:
    """With `infer=False` it stores each text as it is, and calls no language model."""
    from mem0 import Memory  # type: ignore[import-not-found]

    endpoint = {"api_key": provider["key"], "openai_base_url": provider["url"]}
    store = {"path": tempfile.mkdtemp(dir=folder), "embedding_model_dims": 384}
    memory = Memory.from_config(
        {
            "llm": {"provider": "openai", "config": endpoint},
            "embedder": {"provider": "openai", "config": endpoint | {"embedding_dims": 384}},
            "vector_store": {"provider": "qdrant", "config": store},
            "history_db_path": ":memory:",
        }
    )
    for number, text in enumerate(texts):
        memory.add(text, user_id="u", metadata={"number": number}, infer=False)

    def search(text: str) -> list[int]:
        found = memory.search(text, filters={"user_id": "u"}, top_k=_TOP, threshold=0)
        return [each["metadata"]["number"] for each in found["results"]]

    return search


def main() -> None:
    request = json.load(sys.stdin)
    answers: list[dict[str, Any]] = []
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(MEM0_TELEMETRY="False", MEM0_DIR=folder)  # Read when it is imported.
        build = {"BM25": bm25, "Mem0": mem0}[request["rival"]]
        for space in request["spaces"]:
            search = build(space["texts"], request["provider"], folder)
            for question in space["questions"]:
                start = time.perf_counter()
                answers.append({"found": search(question), "seconds": time.perf_counter() - start})
    json.dump(answers, sys.stdout)


if __name__ == "__main__":
    main()
