"""The presets of `runs_in`. Each says what to wrap around the supervisor, and where things are in that place."""
