"""Who an entity is, derived from its facts and notes whenever someone asks."""
