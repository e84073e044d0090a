from lending.dates import days_late

PER_DAY = 25
MOST = 500


def fine(borrowed, returned):
    """Return what the reader owes, in cents."""
    return days_late(borrowed, returned) * PER_DAY
