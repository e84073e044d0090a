"""A study's procedure: conditions, tasks and forms, the steps that a session goes through, and who counts."""
