"""The tools that read facts."""
