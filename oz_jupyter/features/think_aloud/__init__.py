"""Records the microphone and the screen through a block, and writes down what was said."""
