"""The rehearsal model: a script, used directly or served to a real harness."""
