"""Receives files, checks and stores them, and attaches a backend's to its draft."""
