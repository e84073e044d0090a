"""The charts of a study, in Altair."""
