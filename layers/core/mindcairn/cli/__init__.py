"""The `mindcairn` command."""
