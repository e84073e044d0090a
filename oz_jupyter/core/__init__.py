"""The conversation itself: sessions, turns, drafts, levels, delivery and the curtain. It does no I/O.

Start at `rules/decide.py`. `feature.py` lists every place where a feature can join in.
"""
