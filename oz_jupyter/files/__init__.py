"""The study file and Oz's own folder."""
