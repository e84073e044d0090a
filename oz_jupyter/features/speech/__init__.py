"""Voice: the participant speaks, their words are written down, and replies are read aloud."""
