"""`search` and `relate`."""
