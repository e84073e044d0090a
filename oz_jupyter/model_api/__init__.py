"""Reads and writes the three APIs in which programs talk to models. It does no I/O."""
