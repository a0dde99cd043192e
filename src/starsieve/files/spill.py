"""Keep objects on disk for later in the same run."""

import pickle
import tempfile
from contextlib import suppress
from typing import IO, Any

from starsieve.errors import StarsieveError


class Spill:
    """Objects in a temporary file without a name: a killed run leaves nothing."""

    def __init__(self) -> None:
        self._file: IO[bytes] | None = None

    def add(self, item: object) -> int:
        """Keep an object, and return its place."""
        try:
            self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115 - see `close`
            place = self._file.seek(0, 2)
            pickle.dump(item, self._file, pickle.HIGHEST_PROTOCOL)
            self._file.flush()
        except OSError as error:
            raise NoScratchSpace(
                f"{tempfile.gettempdir()}: cannot hold a temporary file ({error.strerror}). "
                "Set TMPDIR to a folder with room for 50 bytes a point."
            ) from error
        return place

    def get(self, place: int) -> Any:
        assert self._file
        self._file.seek(place)
        return pickle.load(self._file)

    def close(self) -> None:
        if self._file:
            with suppress(OSError):  # what a full disk refused is not needed any more
                self._file.close()


class NoScratchSpace(StarsieveError):
    """No fault of the file that was being read, so it stops the run."""
