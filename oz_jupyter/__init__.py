"""Wizard-of-Oz studies in Jupyter. Start with `Study`."""
