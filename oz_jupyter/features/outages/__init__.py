"""Logs the time in which the server was down, asleep or unable to write, so that no participant pays for it."""
