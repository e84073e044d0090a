"""Images and other files that go with a message or a reply."""
