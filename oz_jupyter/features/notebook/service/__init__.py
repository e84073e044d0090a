"""The notebook's I/O: its live copy, and the calls of its tools."""
