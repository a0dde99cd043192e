"""What is said of every feature, and the rows in which kernels fill them by name."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from starsieve.arrays import Floats, record


class Feature(NamedTuple):
    """A column's name, its unit ("" for a pure number) and one line of meaning.

    A family of columns has a `<placeholder>` in its name, which stands for `each` in turn.
    In a kernel's row it is one array, named by what comes before the placeholder.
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


def record_of(features: Iterable[Feature]) -> np.dtype[np.void]:
    """The type of a row with a field for each feature."""
    return record(
        " ".join(re.sub("_<.*", f"[{len(feature.each)}]", feature.name) for feature in features)
    )


def filled(kind: np.dtype[np.void], stars: int, kernel: Callable[..., None], *given: Any) -> Floats:
    """Stars by features, from `kernel(*given, rows)`. What it leaves alone is NaN."""
    X = np.full((stars, kind.itemsize // 8), np.nan)
    kernel(*given, X.view(kind)[:, 0])
    return X
