"""Sessions that were imported from another tool's log. `analysis/importers` reads the files."""
