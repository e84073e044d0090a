"""HTML for notebooks: summaries, the dashboard and the replay."""
