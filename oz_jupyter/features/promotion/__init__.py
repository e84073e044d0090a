"""Proposes a higher or lower level for a kind of request, from how its drafts have fared."""
