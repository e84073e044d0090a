"""What the participant's browser reports, and which of it a study records."""
