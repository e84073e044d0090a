"""Faults that are planted on purpose: a delay, a refusal, a misunderstanding or a bug."""
