"""What each mutation decides. A rule edits a draft and gives back a textless outcome."""
