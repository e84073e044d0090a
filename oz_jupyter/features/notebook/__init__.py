"""The participant's notebook: its live copy, the tools with which a backend reaches it, and the edits it is sent."""
