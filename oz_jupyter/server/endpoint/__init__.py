"""Serves a session as a model, to the participant's own product."""
