"""Runs hidden tests."""
