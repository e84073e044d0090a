"""The presets of `runs_in`. Each says what to wrap around the outpost, and where things are in that place."""
