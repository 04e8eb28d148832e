"""The ports, implemented. Each module hides its vendor whole."""
