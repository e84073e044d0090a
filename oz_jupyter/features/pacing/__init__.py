"""Pacing: makes replies take alike long and arrive alike fast, whoever wrote them."""
