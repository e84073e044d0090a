"""What a researcher can set, and the checks on it."""
