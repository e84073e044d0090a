"""Model APIs, called directly."""
