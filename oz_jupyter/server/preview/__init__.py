"""Serves a project's app to the frame that shows it, on an origin that is nobody's."""
