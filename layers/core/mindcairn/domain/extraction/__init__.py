"""Reading claims out of a note's text, with no model and no I/O."""
