"""Pure functions from the state to the events that should be logged next."""
