"""Keep the stars that a first pass has read, so that the next need not read them again."""

import shutil
import tempfile
import threading
import weakref
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from starsieve.curves import LightCurves
from starsieve.files.spill import NoScratchSpace, Spill

POINTS_IN_MEMORY = 1_000_000
MOST_BYTES, SHARE_OF_DISK = 8 << 30, 0.1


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
            place = self._spill.add(curves)
        except NoScratchSpace:
            return None
        room = min(MOST_BYTES, SHARE_OF_DISK * shutil.disk_usage(tempfile.gettempdir()).free)
        return place if place < room else None


def _get(spill: Spill, lock: threading.Lock, place: int) -> LightCurves:
    with lock:
        return spill.get(place)
