"""What is said of every feature."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Feature(NamedTuple):
    """A column's name, its unit ("" for a pure number) and one line of meaning.

    A family of columns has a `<placeholder>` in its name, which stands for `each` in turn.
    """

    name: str
    unit: str
    meaning: str
    each: Sequence[str] = ()

    @property
    def names(self) -> list[str]:
        return [re.sub("<.*>", member, self.name) for member in self.each or [""]]


def names_of(features: Iterable[Feature]) -> tuple[str, ...]:
    return tuple(name for feature in features for name in feature.names)
