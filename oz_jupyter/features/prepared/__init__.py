"""Changes that a study ships for its wizard, each with its reply, its plan and its actions."""
