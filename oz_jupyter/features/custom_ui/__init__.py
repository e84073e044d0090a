"""The researcher's own look for the assistant: an avatar, or a module that takes the chat's place."""
