"""Walk files, folders, globs and archives."""

from collections.abc import Iterable, Iterator

from starsieve.errors import StarsieveError
from starsieve.files.archives import is_tar, tar_members, zip_members
from starsieve.files.listing import File, Inputs, list_files
from starsieve.files.read_ahead import read_ahead
from starsieve.files.source import DAMAGE, Source, cause_of, cause_of_damage

__all__ = ["Inputs", "Source", "sources_in", "walk"]

MAX_NESTING = 3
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
    if is_tar(head):
        return _members(source, tar_members(source), depth)
    if head.startswith(_ZIP) and not source.name.lower().endswith(_ZIPPED_DOCUMENTS):
        return _members(source, zip_members(source), depth)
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
    except DAMAGE as error:
        yield Source(archive.name, problem=cause_of_damage(error))
    except (ArithmeticError, LookupError, RuntimeError, ValueError) as error:  # odd headers
        yield Source(archive.name, problem=f"cannot be unpacked ({error}). Unpack it yourself.")


def _is_hidden(member: str) -> bool:
    return any(part.startswith(".") and part not in (".", "..") for part in member.split("/"))
