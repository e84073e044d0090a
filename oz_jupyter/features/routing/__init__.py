"""Rules that sort requests into kinds, and give each kind its own level or backend."""
