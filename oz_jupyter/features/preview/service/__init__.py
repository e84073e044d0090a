"""Runs a project's server, and keeps what its app stores."""
