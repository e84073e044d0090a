"""What the participant sees of the work: a plan, a card for each action, and requests for permission."""
