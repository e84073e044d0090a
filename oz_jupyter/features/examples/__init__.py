"""Shows a backend the replies that operators wrote or corrected, to take the manner from."""
