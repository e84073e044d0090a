"""A session behind a model's address, for a product that nobody has modified."""
