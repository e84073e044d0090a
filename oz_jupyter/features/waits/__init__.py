"""Accounts for what a participant's wait for a reply went on."""
