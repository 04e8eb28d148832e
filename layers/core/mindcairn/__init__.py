"""Long-term memory for fleets of AI agents."""

__version__ = "0.2.0"
