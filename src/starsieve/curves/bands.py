"""The points of all bands of a batch of stars."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from starsieve.arrays import Array, Floats, Integers, Mask


@dataclass(frozen=True, eq=False, repr=False)
class AllBands:
    """Star `i` owns the points `offsets[i]:offsets[i + 1]`, sorted by band and then by time.

    Attributes
    ----------
    time, value, error : ndarray of float64
        Days and magnitudes. `error` is NaN throughout a band that has none.
    band : ndarray of int16
        Each point's place in its star's `LightCurves.band_names`. 0 is the main band.
    camera : ndarray of int16
        Each point's place in its star's `LightCurves.sources`: its survey, camera or sector.
    offsets : ndarray of int64
    usable : ndarray of bool
        The stars whose main band is usable, and those whose main band is only too short while
        all their bands together have ten points that vary.

    Examples
    --------
    >>> from starsieve import LightCurves
    >>> curves = LightCurves.from_points([1, 2, 3], [9, 8, 7], None, [0, 3], ["a"], list("grr"))
    >>> curves.all_bands.time, curves.all_bands.band
    (array([2., 3., 1.]), array([0, 0, 1], dtype=int16))
    """

    time: Floats
    value: Floats
    error: Floats
    band: Array
    camera: Array
    offsets: Integers
    usable: Mask

    def __repr__(self) -> str:
        return f"<AllBands: {len(self.usable):,} stars, {len(self.time):,} points>"

    @property
    def n_points(self) -> Integers:
        """The points of each star."""
        return np.diff(self.offsets)

    @property
    def columns(self) -> tuple[Floats, Floats, Floats, Array, Array]:
        """`time`, `value`, `error`, `band` and `camera`."""
        return self.time, self.value, self.error, self.band, self.camera

    def take(self, stars: Integers) -> "AllBands":
        """The stars at these positions."""
        points, offsets = gather(self.offsets, stars)
        time, value, error, band, camera = (column[points] for column in self.columns)
        return AllBands(time, value, error, band, camera, offsets, self.usable[stars])

    @classmethod
    def concatenate(cls, batches: Sequence["AllBands"]) -> "AllBands":
        """One or more batches, one after another."""
        columns = zip(*(batch.columns for batch in batches), strict=True)
        time, value, error, band, camera = map(np.concatenate, columns)
        offsets = offsets_of(np.concatenate([batch.n_points for batch in batches]))
        usable = np.concatenate([batch.usable for batch in batches])
        return cls(time, value, error, band, camera, offsets, usable)


def offsets_of(sizes: Array | Sequence[int]) -> Integers:
    """Where each of these groups starts, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


def gather(offsets: Integers, groups: Integers) -> tuple[Integers, Integers]:
    """The positions of the points of these groups, and the offsets of the groups among them."""
    sizes = offsets[1:][groups] - offsets[groups]
    ends = offsets_of(sizes)
    return np.repeat(offsets[groups] - ends[:-1], sizes) + np.arange(ends[-1]), ends
