"""The review gate: every proposal, whoever made it, waits in one queue."""
