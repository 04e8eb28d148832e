"""Notes: storing them, extracting facts from them, and reading them back."""
