"""Reads a study's files, and keeps Oz's own under `OZ_HOME`."""
