"""Writes the reference, and the types of the settings, from their declarations. `make reference` runs it."""
