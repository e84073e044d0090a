"""Starts, asks and ends a session's agents."""
