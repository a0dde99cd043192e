"""The files on disk that a user's inputs name."""

import glob
import logging
import os
import re
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, TypeAlias

from starsieve.errors import StarsieveError

log = logging.getLogger(__name__)

PathLike: TypeAlias = str | os.PathLike[str]
Inputs: TypeAlias = PathLike | Iterable[PathLike]

# The margins and indexes of a HATS collection repeat rows of its catalogue.
_HATS_COPY = re.compile(rb"^dataproduct_type\s*=\s*(margin|index|association)", re.MULTILINE)


class File(NamedTuple):
    path: str
    size: int
    modified: int


def list_files(inputs: Inputs) -> Iterator[File]:
    """Each file once: the inputs in their order, the contents of a folder or a glob by name."""
    names = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
    paths = [path for name in names for path in _expand(os.fspath(name))]
    seen: set[str] = set()
    for path in paths:
        for file in _in_folder(path, set()) if Path(path).is_dir() else [_describe(path)]:
            if len(paths) > 1:
                place = os.path.abspath(file.path)  # noqa: PTH100 - links stay separate files
                if place in seen:
                    continue
                seen.add(place)
            yield file


def _expand(name: str) -> list[str]:
    path = Path(os.path.expanduser(name))  # noqa: PTH111 - `Path` raises for an unknown user
    if name and os.path.exists(path):  # noqa: PTH110 - and for a name that is too long
        if not (path.is_file() or path.is_dir()):
            raise StarsieveError(f"{name}: is a pipe or a device. Save it to a file and name that.")
        return [str(path)]
    if matches := glob.glob(str(path), recursive=True) if name else []:  # noqa: PTH207
        return sorted(matches)
    cause = "no file matches this pattern" if "*" in name else "no such file or folder"
    raise StarsieveError(f"{name}: {cause}. Check the spelling and the working directory.")


def _in_folder(folder: str, ancestors: set[Path]) -> Iterator[File]:
    place = Path(folder).resolve()
    if place in ancestors:  # a link that leads back up
        return
    try:
        names = sorted(os.listdir(folder))  # noqa: PTH208 - a Path a file costs too much
    except OSError as error:
        raise StarsieveError(
            f"{folder}: cannot be listed ({error.strerror}). Check its permissions."
        ) from error
    if ancestors and _is_hats_copy(place):
        return
    if "phot.tar.gz" in names and (place / "phot").is_dir():
        log.warning("%s: left out phot.tar.gz, as it lies unpacked beside it.", folder)
        names.remove("phot.tar.gz")
    prefix = folder.rstrip(os.sep) + os.sep
    for name in names:
        if name.startswith(".") or name == "__MACOSX":
            continue
        path = prefix + name
        try:
            status = os.stat(path)  # noqa: PTH116
        except OSError:  # reading it will name the cause
            yield File(path, 0, 0)
            continue
        if stat.S_ISREG(status.st_mode):
            yield File(path, status.st_size, status.st_mtime_ns)
        elif stat.S_ISDIR(status.st_mode):
            yield from _in_folder(path, ancestors | {place})


def _describe(path: str) -> File:
    try:
        status = Path(path).stat()
    except OSError:
        return File(path, 0, 0)
    return File(path, status.st_size, status.st_mtime_ns)


def _is_hats_copy(folder: Path) -> bool:
    candidates = (folder / "hats.properties", folder / "properties")
    return any(path.is_file() and _HATS_COPY.search(path.read_bytes()) for path in candidates)
