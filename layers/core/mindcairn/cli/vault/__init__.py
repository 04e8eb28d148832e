"""Folders of Markdown, as Obsidian keeps them."""
