"""Questionnaires: how they are written, those that are built in, and their scores."""
