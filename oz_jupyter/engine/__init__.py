"""Runs a study's sessions: commits what the rules decide, and makes agents match the state.

It knows nothing of Jupyter, and imports no feature.
"""
