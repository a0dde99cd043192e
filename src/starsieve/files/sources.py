"""Walk files, folders, globs and archives. Nothing is unpacked under a member's own name."""

import posixpath
import tempfile
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import IO

from starsieve.errors import StarsieveError
from starsieve.files import tar
from starsieve.files.listing import File, Inputs, list_files
from starsieve.files.read_ahead import read_ahead
from starsieve.files.source import MAX_UNPACKED_BYTES, SMALL_BYTES, Source, cause_of, too_large

__all__ = ["Inputs", "Source", "sources_in", "walk"]

MAX_NESTING = 3
_HELD_BYTES = 16 * SMALL_BYTES
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_ZIPPED_DOCUMENTS = (".xlsx", ".ods", ".docx", ".npz", ".sieve")


def walk(inputs: Inputs) -> Iterator[Source]:
    """Every file that the inputs name, with archives replaced by their members.

    A file that cannot be read is yielded too, and raises its error when it is read.
    """
    return (source for _, source in sources_in(list_files(inputs)))


def sources_in(files: Iterable[File]) -> Iterator[tuple[File, Source]]:
    """Each file with itself, or with each of its members."""
    return ((file, source) for file, whole in read_ahead(files) for source in _unpacked(whole, 0))


def _unpacked(source: Source, depth: int) -> Iterable[Source]:
    try:
        head = source.head(512)
    except StarsieveError:
        return (source,)
    if tar.is_tar(head):
        return _members(source, _tar_members(source), depth)
    if head.startswith(_ZIP) and not source.name.lower().endswith(_ZIPPED_DOCUMENTS):
        return _members(source, _zip_members(source), depth)
    return (source,)


def _members(archive: Source, members: Iterator[Source], depth: int) -> Iterator[Source]:
    if depth == MAX_NESTING:
        yield Source(archive.name, problem=f"lies inside {depth} archives. Unpack the outer ones.")
        return
    start = len(archive.name)
    try:
        for member in members:
            inner = member.name[start:]
            if "/." not in inner or not _is_hidden(inner):
                yield from _unpacked(member, depth + 1)
    except StarsieveError as error:
        yield Source(archive.name, problem=cause_of(error, archive))


def _tar_members(archive: Source) -> Iterator[Source]:
    links = defaultdict(list)
    with archive.open() as stream:
        for name, size, target in tar.members(stream):
            if target is not None:
                links[posixpath.normpath(target)].append(f"{archive.name}/{name}")
            elif size > MAX_UNPACKED_BYTES:  # to step over it would take as long as to read it
                raise StarsieveError(f"reading stopped at {name}, which {too_large()}")
            else:
                yield _held(f"{archive.name}/{name}", stream, size)
    if not links:
        return
    with archive.open() as stream:  # a stream cannot go back to a link's target
        for name, size, target in tar.members(stream):
            if target is None:
                member = _held(name, stream, size)
                for link in links.pop(posixpath.normpath(name), []):
                    yield replace(member, name=link)
    for link in (link for names in links.values() for link in names):
        yield Source(link, problem="is a link to a file that the archive lacks. Pack it with -h.")


def _zip_members(archive: Source) -> Iterator[Source]:
    with archive.open() as stream, zipfile.ZipFile(stream) as zipped:
        for entry in zipped.infolist():
            name = f"{archive.name}/{entry.filename}"
            if entry.file_size > MAX_UNPACKED_BYTES:
                yield Source(name, problem=too_large())
            elif not entry.is_dir():
                try:
                    with zipped.open(entry) as member:
                        yield _held(name, member, entry.file_size)
                except (RuntimeError, zipfile.BadZipFile, zlib.error) as error:
                    yield Source(name, problem=f"cannot be unpacked ({error}). Unzip it yourself.")


def _held(name: str, stream: IO[bytes], size: int) -> Source:
    """A member that stays readable after the archive has moved on."""
    if size <= _HELD_BYTES:
        return Source(name, size, None, tar.read_exactly(stream, size))
    spool = tempfile.NamedTemporaryFile(prefix="starsieve-")  # noqa: SIM115 - the source owns it
    for start in range(0, size, SMALL_BYTES):
        spool.write(tar.read_exactly(stream, min(SMALL_BYTES, size - start)))
    spool.flush()
    return Source(name, size, spool.name, spool=spool)


def _is_hidden(member: str) -> bool:
    return any(part.startswith(".") and part not in (".", "..") for part in member.split("/"))
