"""The `oz` command."""
