"""The tools that change facts."""
