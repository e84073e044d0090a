"""The running app of a project: its own pages, or a server in isolation."""
