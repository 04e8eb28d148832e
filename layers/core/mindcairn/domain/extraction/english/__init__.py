"""Reading English, and other scripts with spaces as far as a space's own markers go."""

from mindcairn.domain.extraction.english.names import assignment, entity, is_name
from mindcairn.domain.extraction.english.sentence import read

__all__ = ["assignment", "entity", "is_name", "read"]
