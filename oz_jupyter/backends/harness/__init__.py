"""Coding agents in their terminal UIs, with an adapter each."""
