"""The search index of the deployed stack: OpenSearch, with BM25 and Lucene HNSW."""

from mindcairn.adapters.opensearch.index import OpenSearchIndex

__all__ = ["OpenSearchIndex"]
