"""Puts a logged conversation to another backend, and logs its drafts beside the real replies."""
