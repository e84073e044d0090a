"""What a socket does with each kind of request: a module for each feature that has requests of its own."""
