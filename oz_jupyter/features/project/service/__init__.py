"""Reads a project's first files, keeps each agent's copy in step, and runs commands on it."""
