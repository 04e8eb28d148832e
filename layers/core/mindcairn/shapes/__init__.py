"""The JSON that goes in and out: models for arguments, typed dictionaries for replies."""
