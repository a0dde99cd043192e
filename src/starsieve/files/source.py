"""One file's bytes, wherever they lie and however they are compressed."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from starsieve.errors import StarsieveError

MAX_UNPACKED_BYTES = 1 << 30
HEAD_BYTES = 1 << 16
# A file up to this size is read in one call and kept.
SMALL_BYTES = 1 << 20

_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ\0": lzma.open,
    **{b"BZh%d1AY&SY" % level: bz2.open for level in range(1, 10)},
}
COMPRESSED = tuple(_DECOMPRESSORS)
DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile)
TOO_LARGE = "unpacks to more than the limit of 1 GiB. Unpack it yourself and name the result."


@dataclass(slots=True)
class Source:
    """A file, or a member of an archive, which is then named `archive/member`.

    Its stored bytes are `data`, else at `path`. `spool` keeps alive the temporary file of a
    large member. With a `problem`, reading raises an error that gives it as the cause.
    """

    name: str
    size: int = 0
    path: str | None = None
    data: bytes | None = None
    problem: str | None = None
    spool: IO[bytes] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        """Another machine reads a file for itself."""
        if self.path is not None and self.spool is None:
            return Source, (self.name, self.size, str(Path(self.path).absolute()))
        data = Path(self.path).read_bytes() if self.path else self.data
        return Source, (self.name, self.size, None, data, self.problem)

    @property
    def compressed(self) -> bool:
        with self._stored() as stored:
            return stored.read(16).startswith(COMPRESSED)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The decompressed bytes as a stream. Damage met in the block raises `StarsieveError`."""
        with self._stored() as stored:
            magic = stored.read(16)
            stored.seek(0)
            for prefix, decompressor in _DECOMPRESSORS.items():
                if magic.startswith(prefix):
                    yield io.BufferedReader(decompressor(stored), HEAD_BYTES)
                    return
            yield stored

    def head(self, size: int = HEAD_BYTES) -> bytes:
        """The first bytes, decompressed."""
        if self.data is not None and not self.data.startswith(COMPRESSED):
            return self.data[:size]
        with self.open() as stream:
            return stream.read(size)

    def read(self) -> bytes:
        """All the bytes, decompressed."""
        if self.data is not None and not self.data.startswith(COMPRESSED):
            return self.data
        with self.open() as stream:
            if not self.compressed:
                return stream.read()
            start = stream.read(32 * SMALL_BYTES)
            size = len(start)
            while chunk := stream.read(SMALL_BYTES):  # measure it before giving it memory
                size += len(chunk)
                if size > MAX_UNPACKED_BYTES:
                    raise StarsieveError(f"{self.name}: {TOO_LARGE}")
        if size == len(start):
            return start
        with self.open() as stream:
            return stream.read(size)

    @contextmanager
    def _stored(self) -> Iterator[IO[bytes]]:
        if self.problem:
            raise StarsieveError(f"{self.name}: {self.problem}")
        try:
            if self.data is not None:
                yield io.BytesIO(self.data)
            else:
                with Path(self.path or self.name).open("rb") as stored:
                    yield stored
        except DAMAGE as error:
            raise StarsieveError(f"{self.name}: {cause_of_damage(error)}") from error


def cause_of(error: StarsieveError, source: Source) -> str:
    """An error's message without the file's name."""
    return str(error).removeprefix(source.name).lstrip(":, ")


def cause_of_damage(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"cannot be read ({error.strerror}). Check that it exists and may be read."
    return f"is damaged or cut off ({error}). Download or pack it again."
