"""Runs the models that write speech down and read replies aloud."""
