"""Settings, events, commands, state and the rules between them. Pure: no I/O."""
