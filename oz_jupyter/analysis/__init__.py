"""DataFrames from any source of events."""
