LOAN_DAYS = 14


def days_late(borrowed, returned):
    """Return how many days after its due date a book came back."""
    return (returned - borrowed).days - LOAN_DAYS
