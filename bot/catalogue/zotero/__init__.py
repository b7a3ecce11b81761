"""Keeping linked Zotero libraries in step: their items become likes, and saves become items."""
