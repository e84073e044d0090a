"""Moves events from the inbox to their sessions' folders, without holding up a live session."""
