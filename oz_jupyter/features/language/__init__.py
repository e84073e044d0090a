"""The language of what a participant reads: a catalogue for each, and the study's own words."""
