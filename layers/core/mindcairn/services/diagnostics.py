"""Logging that cannot leak what is stored."""

import logging
import traceback

logger = logging.getLogger(__name__)


def log_unexpected(error: Exception) -> None:
    """An exception's own message may quote memory text, so only its type and place are logged."""
    frames = "".join(traceback.format_tb(error.__traceback__))
    logger.error("Unexpected %s\n%s", type(error).__name__, frames)
