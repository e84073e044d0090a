"""Builds the manual as a site, for `make docs` and for the package."""
