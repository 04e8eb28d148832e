"""Reading the log of episodes, sealing it, and verifying it."""
