"""Several agents in a row on one turn: candidates, then reviews and checks."""
