"""Runs application tools in a child process."""
