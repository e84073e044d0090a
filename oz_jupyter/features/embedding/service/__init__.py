"""Keeps the pages that hold a session's assistant, and runs tools in them."""
