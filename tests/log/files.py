"""A study's folder as bytes."""

import gzip


def contents(folder):
    """Returns each file's bytes, by its path in the folder."""
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def searchable(folder):
    """Returns all that a search of the folder could find, in compressed files too."""
    found = contents(folder)
    return b"".join([*found.values(), *(gzip.decompress(own) for name, own in found.items() if name.endswith(".gz"))])
