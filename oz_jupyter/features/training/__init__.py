"""Training for operators: drills with a simulated participant, paired rounds in a class, and their marks."""
