"""Statistics on a study's frames: measures, comparisons, agreement, detectability and readiness."""
