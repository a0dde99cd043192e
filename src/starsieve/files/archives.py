"""The members of tar and zip archives. Nothing is unpacked under a member's own name."""

import io
import os
import posixpath
import tarfile
import tempfile
import weakref
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import IO, Any

from starsieve.errors import StarsieveError
from starsieve.files.source import DAMAGE, MAX_UNPACKED_BYTES, SMALL_BYTES, TOO_LARGE, Source

BLOCK = tarfile.BLOCKSIZE
_HELD_BYTES = 16 * SMALL_BYTES


def is_tar(head: bytes) -> bool:
    if b"\0" in head[100:257]:
        with suppress(tarfile.HeaderError):  # the oldest dialect has only its checksum to show
            return head[257:262] == b"ustar" or bool(tarfile.TarInfo.frombuf(head, "latin-1", ""))
    return False


def tar_members(archive: Source) -> Iterator[Source]:
    links = defaultdict(list)
    for entry, content in _tar_entries(archive):
        name = f"{archive.name}/{entry.name}"
        if entry.issym() or entry.islnk():
            folder = posixpath.dirname(entry.name) if entry.issym() else ""
            links[posixpath.normpath(posixpath.join(folder, entry.linkname))].append(name)
        elif entry.isfile():
            yield _held(name, content, entry.size)
    for entry, content in _tar_entries(archive) if links else ():  # a stream cannot go back
        if entry.isfile() and (names := links.pop(posixpath.normpath(entry.name), None)):
            member = _held(entry.name, content, entry.size)
            yield from (replace(member, name=name) for name in names)
    for name in (name for names in links.values() for name in names):
        yield Source(name, problem="is a link to a file that the archive lacks. Pack it with -h.")


def zip_members(archive: Source) -> Iterator[Source]:
    with archive.open() as stream, zipfile.ZipFile(stream) as zipped:
        for entry in zipped.infolist():
            name = archive.name + "/" + entry.filename.replace("\\", "/")  # PowerShell's paths
            if entry.file_size > MAX_UNPACKED_BYTES:
                yield Source(name, problem=TOO_LARGE)
            elif entry.file_size or not name.endswith("/"):
                try:
                    with zipped.open(entry) as member:
                        yield _held(name, member, entry.file_size)
                except (*DAMAGE, RuntimeError, ValueError) as error:
                    yield Source(name, problem=f"cannot be unpacked ({error}). Unzip it yourself.")
            if b"PK\1\2" in entry.comment:  # a wrong length made a comment of the next entries
                raise zipfile.BadZipFile("its list of members is broken")


class _ShortReads(io.BufferedReader):
    """`tarfile` reads an extended header whole, however long it claims to be."""

    def read(self, size: int | None = -1) -> bytes:
        if size is None or not 0 <= size <= _HELD_BYTES:
            raise tarfile.ReadError("a header gives an impossible size")
        return super().read(size)


def _tar_entries(archive: Source) -> Iterator[tuple[tarfile.TarInfo, Any]]:
    """Each sound header with a stream that stands at the member's first byte."""
    damaged_at = None
    with archive.open() as whole, _ShortReads(whole) as stream:  # type: ignore[arg-type]
        tar: Any = tarfile.TarFile(fileobj=stream)
        while True:
            try:
                entry = tar.next()
                is_sound = bool(entry) or stream.tell() >= tar.offset + BLOCK
            except tarfile.ReadError:
                entry, is_sound = None, False
            if entry:
                tar.members.clear()  # it would remember every header
                if not 0 <= entry.size <= MAX_UNPACKED_BYTES:  # skipping is as slow as reading
                    raise StarsieveError(f"reading stopped at {entry.name}, which {TOO_LARGE}")
                yield entry, tar.extractfile(entry) if entry.issparse() else stream
                continue
            # `tarfile` takes a damaged header for the end, which in truth only zeros follow.
            has_more, skipped_only_zeros = _skip_to_header(stream)
            if damaged_at is None and not (is_sound and skipped_only_zeros):
                damaged_at = tar.offset
            if not has_more:
                break
            tar.offset = stream.seek(-BLOCK, os.SEEK_CUR)
    if damaged_at is not None:
        raise tarfile.ReadError(f"no sound header at byte {damaged_at:,}")


def _skip_to_header(stream: IO[bytes]) -> tuple[bool, bool]:
    only_zeros = True
    for block in islice(iter(lambda: stream.read(BLOCK), b""), MAX_UNPACKED_BYTES // BLOCK):
        if block.count(0) < len(block):
            if is_tar(block):
                return True, only_zeros
            only_zeros = False
    return False, only_zeros


def _held(name: str, stream: IO[bytes], size: int) -> Source:
    """A member that stays readable after the archive has moved on."""
    if size <= _HELD_BYTES:
        return Source(name, size, None, _read_exactly(stream, size))
    # Closed before it is read: Windows does not open a temporary file twice.
    with tempfile.NamedTemporaryFile(prefix="starsieve-", delete=False) as spool:
        weakref.finalize(spool, os.unlink, spool.name)
        for start in range(0, size, SMALL_BYTES):
            spool.write(_read_exactly(stream, min(SMALL_BYTES, size - start)))
    return Source(name, size, spool.name, spool=spool)


def _read_exactly(stream: IO[bytes], size: int) -> bytes:
    if len(data := stream.read(size)) < size:
        raise EOFError("it ends too early")
    return data
