"""The study's SQLite log: append, read, erase."""
