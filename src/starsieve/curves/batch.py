"""A batch of cleaned light curves in flat arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from starsieve.arrays import Array, Floats, Integers, Mask

OK = "ok"


@dataclass(frozen=True, eq=False, repr=False)
class LightCurves:
    """Star `i` owns the points `offsets[i]:offsets[i + 1]` of three float64 arrays.

    `time` is in days and ascending, `value` is a magnitude, and `error` is positive, or NaN
    throughout a curve that has none. `status` is "ok" for a curve of at least 10 points that
    vary, and otherwise the reason why the star can get no class.
    """

    time: Floats
    value: Floats
    error: Floats
    offsets: Integers
    ids: list[str]
    status: list[str]

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"<LightCurves: {len(self):,} stars, {len(self.time):,} points>"

    @property
    def n_points(self) -> Integers:
        return np.diff(self.offsets)

    @property
    def usable(self) -> Mask:
        return np.array([status == OK for status in self.status], dtype=bool)

    def curve(self, star: int) -> tuple[Floats, Floats, Floats]:
        """Time, magnitude and error of one star."""
        points = slice(self.offsets[star], self.offsets[star + 1])
        return self.time[points], self.value[points], self.error[points]

    def take(self, stars: Array | Sequence[int] | slice) -> Self:
        """The stars picked by positions, a mask or a slice."""
        picked = np.arange(len(self))[stars]
        counts = self.n_points[picked]
        offsets = np.concatenate([[0], np.cumsum(counts)]).astype(np.int64)
        points = np.repeat(self.offsets[picked] - offsets[:-1], counts) + np.arange(offsets[-1])
        return type(self)(
            self.time[points],
            self.value[points],
            self.error[points],
            offsets,
            [self.ids[star] for star in picked],
            [self.status[star] for star in picked],
        )

    @classmethod
    def concatenate(cls, batches: Sequence[Self]) -> Self:
        counts = np.concatenate([[0], *(batch.n_points for batch in batches)])
        return cls(
            np.concatenate([np.empty(0), *(batch.time for batch in batches)]),
            np.concatenate([np.empty(0), *(batch.value for batch in batches)]),
            np.concatenate([np.empty(0), *(batch.error for batch in batches)]),
            np.cumsum(counts, dtype=np.int64),
            [star for batch in batches for star in batch.ids],
            [status for batch in batches for status in batch.status],
        )
