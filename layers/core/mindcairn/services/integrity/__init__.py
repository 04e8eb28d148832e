"""`scan` and `undo`."""
