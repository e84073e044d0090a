"""A project as a real folder in the participant's Jupyter server. Their side panel carries the changes both ways."""
