"""Makes a study's DataFrames from its log, and writes them to files. A server imports parts, so no pandas here."""
