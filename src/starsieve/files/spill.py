"""Keep objects on disk for later in the same run."""

import pickle
import tempfile
from collections import defaultdict
from collections.abc import Hashable, Iterator
from contextlib import suppress
from typing import IO, Any

from starsieve.errors import StarsieveError


class Spill:
    """Lists of objects by key, in a temporary file without a name: a killed run leaves nothing."""

    def __init__(self) -> None:
        self._file: IO[bytes] | None = None
        self._starts: dict[Hashable, list[int]] = defaultdict(list)

    def add(self, key: Hashable, item: object) -> None:
        try:
            self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115 - see `close`
            self._starts[key].append(self._file.seek(0, 2))
            pickle.dump(item, self._file, pickle.HIGHEST_PROTOCOL)
            self._file.flush()
        except OSError as error:
            raise NoScratchSpace(
                f"{tempfile.gettempdir()}: cannot hold a temporary file ({error.strerror}). "
                "Set TMPDIR to a folder with room for 50 bytes a point."
            ) from error

    def keys(self) -> list[Any]:
        return list(self._starts)

    def take(self, key: Hashable) -> Iterator[Any]:
        for start in self._starts.pop(key, []):
            assert self._file
            self._file.seek(start)
            yield pickle.load(self._file)

    def close(self) -> None:
        if self._file:
            with suppress(OSError):  # what a full disk refused is not needed any more
                self._file.close()


class NoScratchSpace(StarsieveError):
    """No fault of the file that was being read, so it stops the run."""
