"""The first pass over ids: which stars lie whole in one stretch of a table, and which do not."""

import numpy as np
import polars as pl

from starsieve.arrays import Integers, Mask

_COUNTS = pl.Schema({"key": pl.UInt64(), "size": pl.Int64(), "places": pl.UInt32()})
_POINTS_A_STAR_COSTS = 20  # so that a bucket of stars without points is bounded too


class Census:
    """Points and places by star, under a hash of its id: 20 bytes a star.

    Two stars that share a hash are gathered together, and told apart by id afterwards.
    """

    def __init__(self) -> None:
        self._counts = [pl.DataFrame(schema=_COUNTS)]
        self._n_added = 0

    def add(self, ids: pl.Series, sizes: pl.Series, in_place: bool) -> None:
        """Count one stretch. Points that are not `in_place` have to be gathered in any case."""
        counts = pl.DataFrame({"key": ids.hash(), "size": sizes})
        counts = counts.group_by("key", maintain_order=True).sum()
        self._counts.append(counts.with_columns(places=1 if in_place else 2).cast(_COUNTS))
        self._n_added += len(counts)
        if self._n_added > max(len(self._counts[0]), 1_000_000):
            self._merge()

    def buckets(self, points: int, longest: int) -> "Buckets":
        """Share out the stars that must be gathered, about `points` points to a bucket."""
        stars = self._merge().filter((pl.col("places") > 1) | (pl.col("size") > longest))
        too_long = stars["size"].to_numpy() > longest
        sizes = np.where(too_long, 1, stars["size"].to_numpy()) + _POINTS_A_STAR_COSTS
        numbers = np.unique((np.cumsum(sizes) - sizes) // points, return_inverse=True)[1]
        return Buckets(stars["key"].to_numpy(), numbers, too_long)

    def _merge(self) -> pl.DataFrame:
        merged = pl.concat(self._counts).group_by("key", maintain_order=True).sum()
        self._counts, self._n_added = [merged], 0
        return merged


class Buckets:
    """Buckets are numbered in the order in which their stars first occur."""

    def __init__(self, keys: Integers, numbers: Integers, too_long: Mask) -> None:
        order = np.argsort(keys)
        self._keys, self._numbers, self._too_long = keys[order], numbers[order], too_long[order]

    def __bool__(self) -> bool:
        return len(self._keys) > 0

    def find(self, ids: pl.Series) -> tuple[Integers, Mask]:
        """Each star's bucket, or -1 if it stays in place, and whether it has too many points."""
        keys = ids.hash().to_numpy()
        at = np.searchsorted(self._keys, keys).clip(max=len(self._keys) - 1)
        found = self._keys[at] == keys
        return np.where(found, self._numbers[at], -1), found & self._too_long[at]
