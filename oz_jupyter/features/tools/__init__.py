"""Application tools: the researcher's own Python functions, which a backend or the operator can call."""
