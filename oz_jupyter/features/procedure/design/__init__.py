"""The tables of `study.toml` that describe the procedure."""
