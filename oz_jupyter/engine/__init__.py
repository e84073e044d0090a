"""Runs sessions: the effects that the model's rules call for."""
