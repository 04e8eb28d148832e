"""The embedding model that runs on this machine when no provider is configured."""

import logging
import os
from collections.abc import Sequence
from typing import Self

import numpy as np

MODEL = "Xenova/all-MiniLM-L6-v2"
_FILES = ("onnx/model.onnx", "tokenizer.json")
_MAX_TOKENS = 256  # What it was trained on.


class EmbeddingModel:
    def __init__(self, model_path: str, tokenizer_path: str) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Texts are short, and requests come side by side.
        self._session = onnxruntime.InferenceSession(model_path, options, ["CPUExecutionProvider"])
        tokenizer = Tokenizer.from_file(tokenizer_path)
        tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=_MAX_TOKENS)
        self._tokenizer = tokenizer.compile()

    @classmethod
    def cached(cls) -> Self | None:
        from huggingface_hub import try_to_load_from_cache

        paths = [try_to_load_from_cache(MODEL, name) for name in _FILES]
        return cls(*map(str, paths)) if all(isinstance(path, str) for path in paths) else None

    @classmethod
    def download(cls) -> Self | None:
        """None if Hugging Face cannot be reached."""
        from huggingface_hub import hf_hub_download

        logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
        try:
            return cls(*(hf_hub_download(MODEL, name) for name in _FILES))
        except Exception:  # Its errors share no base class, and each means the same to us.
            return None

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        return [self._embed(text) for text in texts]

    def _embed(self, text: str) -> list[float]:
        ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        mean = self._session.run(None, inputs)[0][0].mean(axis=0, dtype=np.float64)
        vector: list[float] = (mean / np.linalg.norm(mean)).round(6).tolist()
        return vector


# Read when the libraries are imported, which is why those imports wait until they are needed.
os.environ.update(HF_HUB_DISABLE_TELEMETRY="1", ORT_DISABLE_TELEMETRY="1")
