"""The error that a user's mistake raises."""

from collections.abc import Iterable
from itertools import islice


class StarsieveError(ValueError):
    """A fault in the input or the call. The message gives file, place, cause and remedy."""


def some_of(names: Iterable[object], most: int = 8) -> str:
    """Name the first few items for a message, and count the rest."""
    remaining = iter(names)
    shown = ", ".join(str(name) for name in islice(remaining, most))
    rest = sum(1 for _ in remaining)
    return f"{shown} and {rest:,} more" if rest else shown
