"""Keep the stars that a first pass has read, so that the next need not read them again."""

import shutil
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from starsieve.arrays import Array, Floats
from starsieve.curves import LightCurves
from starsieve.files.spill import NoScratchSpace, Spill

POINTS_IN_MEMORY = 1_000_000
MOST_BYTES, SHARE_OF_DISK = 8 << 30, 0.1
SCALES = 1e3, 1e5, 1e6  # surveys print so many decimals


@dataclass(frozen=True)
class KeptPartition:
    """Stands for a `Partition` that has been read."""

    digest: str
    read: Callable[[], LightCurves]

    def fingerprint(self) -> str:
        return self.digest


class Kept:
    """The first stars stay in memory, and the rest in a temporary file while there is room."""

    def __init__(self) -> None:
        self.partitions: list[KeptPartition] = []
        self.has_all, self._n_points = True, 0
        self._spill, self._lock = Spill(), threading.Lock()
        self._release = weakref.finalize(self, self._spill.close)

    def add(self, fingerprint: str, curves: LightCurves) -> None:
        self._n_points += len(curves.all_bands.time)
        if self._n_points <= POINTS_IN_MEMORY:
            self.partitions.append(KeptPartition(fingerprint, lambda: curves))
        elif self.has_all and (place := self._spilled(curves)) is not None:
            read = partial(_get, self._spill, self._lock, place)
            self.partitions.append(KeptPartition(fingerprint, read))
        else:
            self.partitions, self.has_all = [], False
            self._release()

    def _spilled(self, curves: LightCurves) -> int | None:
        try:
            place = self._spill.add(_packed(curves))
        except NoScratchSpace:
            return None
        room = min(MOST_BYTES, SHARE_OF_DISK * shutil.disk_usage(tempfile.gettempdir()).free)
        return place if place < room else None


def _get(spill: Spill, lock: threading.Lock, place: int) -> LightCurves:
    with lock:
        return spill.get(place)


def _packed(stars: Any) -> Any:
    """`LightCurves` or their `AllBands`, fit only to be pickled. They load as they were."""
    columns: dict[str, Any] = {n: _Column(getattr(stars, n)) for n in ("time", "value", "error")}
    if bands := getattr(stars, "_bands", None):
        columns["_bands"] = _packed(bands)
    return replace(stars, **columns)


@dataclass(frozen=True)
class _Column:
    """Pickles in fewer bytes where no bit is lost, since writing them is what costs."""

    values: Floats

    def __reduce__(self) -> tuple[Any, ...]:
        with np.errstate(all="ignore"):  # what overflows fails the comparison
            for parts in _shorter(self.values):
                if (_unpacked(*parts).view(np.int64) == self.values.view(np.int64)).all():
                    return _unpacked, parts
        return np.asarray, (self.values,)


def _shorter(values: Floats) -> Iterator[tuple[Array, float, float]]:
    """The forms that a few of the values allow: printed decimals, and single precision."""
    few = values[:: max(1, len(values) // 50)]
    for scale in SCALES:
        if len(few) and (np.rint(few * scale) / scale == few).all():
            whole = np.rint(values * scale)
            if (span := whole.max() - (least := whole.min())) < 2**32:
                yield (whole - least).astype(np.min_scalar_type(int(span))), least, scale
    if np.array_equal(few.astype(np.float32), few, equal_nan=True):
        yield values.astype(np.float32), 0, 1


def _unpacked(short: Array, least: float, scale: float) -> Floats:
    values = np.add(short, least, dtype=np.float64)
    return np.divide(values, scale, out=values)
