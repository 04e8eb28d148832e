"""The store, on one DynamoDB table."""

from mindcairn.adapters.dynamodb.store import DynamoStore

__all__ = ["DynamoStore"]
