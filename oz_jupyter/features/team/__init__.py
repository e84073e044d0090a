"""Several operators on one study: who has which turn, and their notes to each other."""
