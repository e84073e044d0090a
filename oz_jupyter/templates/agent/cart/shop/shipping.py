FREE_FROM = 5000
FEE = 400


def shipping(goods):
    """Return the cost of shipping goods that are worth this many cents."""
    return 0 if goods > FREE_FROM else FEE
