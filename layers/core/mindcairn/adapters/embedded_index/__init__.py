"""The search index of the local stack: SQLite FTS5 for terms, and exact vectors."""

from mindcairn.adapters.embedded_index.index import EmbeddedIndex

__all__ = ["EmbeddedIndex"]
