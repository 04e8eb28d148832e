"""Rules and ranking: pure functions over plain values, with no I/O and no clock."""
