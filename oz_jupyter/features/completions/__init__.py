"""Inline completions. Only the latest request is open, and it passes the same levels and holds as a turn."""
