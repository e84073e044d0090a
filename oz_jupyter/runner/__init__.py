"""Runs programs in tmux: on this computer, in a sandbox or container, or over ssh."""
