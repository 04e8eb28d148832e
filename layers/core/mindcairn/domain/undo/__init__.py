"""Reversing an episode by a new one, from its textless diff and the records as they are."""
