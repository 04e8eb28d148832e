"""Use cases. Each loads, decides, commits and presents, and talks only to ports."""
