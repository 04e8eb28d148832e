"""The local stack: the deployed functions, run against emulated AWS on loopback."""
