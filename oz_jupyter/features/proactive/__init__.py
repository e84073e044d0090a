"""Rules on which the assistant speaks first: after an error, or when the participant is idle."""
