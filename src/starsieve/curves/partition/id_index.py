"""The first pass over ids, which gives each star its partition."""

import numpy as np
import polars as pl

from starsieve.arrays import Integers, Mask
from starsieve.curves.io import matching
from starsieve.curves.request import Request

_POINTS_A_STAR_COSTS = 20  # so that a partition of stars without points is bounded too


def keys_of(runs: pl.DataFrame) -> pl.Series:
    """Two stars that share this hash travel together, and are told apart by id afterwards."""
    return runs["id", "scope"].hash_rows().alias("key")


class IdIndex:
    """The points of each star under a hash of its id: 16 bytes a star, and 40 with positions."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self._counts: list[pl.DataFrame] = []
        self._n_added = 0

    def add(self, runs: pl.DataFrame) -> None:
        counts = pl.DataFrame([keys_of(runs), runs["size"]])
        if self._request.match:
            counts = counts.hstack(matching.weighted_directions(runs))
        self._counts.append(counts.group_by("key", maintain_order=True).sum())
        self._n_added += len(self._counts[-1])
        if self._n_added > max(len(self._counts[0]), 1_000_000):
            self._counts, self._n_added = [self._merged()], 0

    def share_out(self, points: int, longest: int) -> None:
        """Number partitions of about `points` points, in the order in which stars first occur."""
        stars, self._counts = self._merged(), []
        leaders: Integers = np.arange(len(stars)) * (not self._request.one_star)
        if self._request.match and not self._request.one_star:
            vectors = stars["x", "y", "z"].to_numpy()
            matching.check_positions(bool(vectors.any()))
            leaders = matching.leaders(vectors, self._request.match)
        sizes = np.bincount(leaders, stars["size"].to_numpy()).astype(np.int64)
        too_long = sizes > longest
        sizes = np.where(too_long, 1, sizes) + _POINTS_A_STAR_COSTS * (np.bincount(leaders) > 0)
        numbers = (np.cumsum(sizes) - sizes) // points
        order = np.argsort(stars["key"].to_numpy())
        self._keys = stars["key"].to_numpy()[order]
        self._numbers, self._too_long = numbers[leaders[order]], too_long[leaders[order]]

    def find(self, keys: pl.Series) -> tuple[Integers, Mask]:
        """Each star's partition, and whether it has too many points."""
        at = np.searchsorted(self._keys, keys.to_numpy()).clip(max=len(self._keys) - 1)
        return self._numbers[at], self._too_long[at]

    def _merged(self) -> pl.DataFrame:
        return pl.concat(self._counts).group_by("key", maintain_order=True).sum()
