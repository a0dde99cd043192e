"""Find an earlier run's rows for stars that are now cut into other partitions."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from starsieve.arrays import Integers


class FinishedStars:
    """Where each finished star's row lies, in 32 bytes a star. A row is given out only once.

    `parts` gives each saved part's number, and its stars' `row` with the columns that identify
    them, which are some or all of those of `star_keys`.
    """

    def __init__(self, parts: Iterable[tuple[int, pl.DataFrame]]) -> None:
        self._names = ["id"]
        places = [pl.DataFrame(schema={"key": pl.UInt64, "part": pl.Int64, "row": pl.Int64})]
        for number, stars in parts:
            self._names = stars.drop("row").columns
            part, row = pl.lit(number, pl.Int64), pl.col("row").cast(pl.Int64)
            places.append(stars.select(key=self._key(), part=part, row=row))
        self._places = pl.concat(places).sort("key", maintain_order=True)
        self._keys = self._places["key"].to_numpy()
        self._n_given = np.zeros(len(self._keys) + 1, np.int64)  # at the first of equal keys
        self.n_left = len(self._keys)

    def claim(self, stars: pl.DataFrame) -> pl.DataFrame:
        """`part` and `row` of those of the `stars` that are finished, with their `position`."""
        keyed = stars.select(key=self._key())
        keyed = keyed.with_columns(earlier=pl.int_range(pl.len()).over("key"))
        keys: Integers = keyed["key"].to_numpy()
        first, end = self._keys.searchsorted(keys), self._keys.searchsorted(keys, "right")
        place = first + self._n_given[first] + keyed["earlier"].to_numpy()
        found = np.flatnonzero(place < end)
        np.add.at(self._n_given, first[found], 1)
        self.n_left -= len(found)
        return self._places[place[found]].select("part", "row", position=found)

    def _key(self) -> pl.Expr:
        return pl.struct(self._names).hash()
