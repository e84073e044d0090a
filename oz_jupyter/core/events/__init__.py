"""The events of a conversation. With the features' own, they are the log's format: add to them, and rename nothing."""
