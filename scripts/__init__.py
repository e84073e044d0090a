"""Makes what is generated from the source. None of it is installed."""
