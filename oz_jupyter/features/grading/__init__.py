"""Runs each task's hidden tests on the code that was handed in."""
