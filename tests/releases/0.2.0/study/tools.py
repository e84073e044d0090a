def stock(item: str) -> int:
    """How many there are."""
    return 3
