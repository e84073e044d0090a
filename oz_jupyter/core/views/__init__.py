"""What each kind of seat is sent."""
