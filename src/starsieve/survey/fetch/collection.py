"""One OGLE collection, the stars of a class in a region: its photometry and its labels."""

import gzip
import logging
import re
import tarfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

import polars as pl

from starsieve.errors import StarsieveError
from starsieve.files.atomic import atomic_path
from starsieve.files.text import decode
from starsieve.survey.fetch.server import MEGABYTE, DamagedDownload, Server

# Hidden, so that readers pass it over. It is written last, and so marks a finished collection.
LABELS = ".labels.parquet"

_ARCHIVE = re.compile(r"phot.*\.(tar\.gz|tgz)")
# Column widths differ by collection, but a subtype always stands just before the position.
_SUBTYPE = re.compile(r"^ *(\S+) .*?(?<= )(\S*[A-Za-z]\S*) +\d\d:\d\d:\d\d", re.MULTILINE)

log = logging.getLogger(__name__)


class NoPhotometry(StarsieveError):
    """The folder holds something other than light curves."""


def fetch_collection(server: Server, region: str, star_class: str, folder: Path) -> int:
    """Bring `folder` up to the whole collection, and return how many stars it has."""
    if (folder / LABELS).exists() and any(folder.glob("phot*")):
        return len(pl.read_parquet(folder / LABELS))
    remote = f"{region}/{star_class}/"
    entries = server.entries(remote)
    parts = _photometry(entries)
    if not parts:
        raise NoPhotometry(f"{server.root}{remote}: lists no phot.tar.gz and no phot folder.")
    if len(parts) > 1:
        log.warning(
            "%s: its photometry is split into %s, so a star may have a curve in each.",
            remote,
            ", ".join(parts),
        )
    ids: set[str] = set()
    for part in parts:
        fetch_part = _fetch_files if part.endswith("/") else _fetch_archive
        ids |= fetch_part(server, remote + part, folder / part)
    subtypes = {}
    if "ident.dat" in entries:
        subtypes = dict(_SUBTYPE.findall(decode(server.read(remote + "ident.dat"))))
    rows = [(star, star_class.upper(), subtypes.get(star), region) for star in sorted(ids)]
    schema = dict.fromkeys(("id", "label", "subtype", "region"), pl.String)
    with atomic_path(folder / LABELS) as scratch:
        pl.DataFrame(rows, schema, orient="row").write_parquet(scratch)
    return len(rows)


def _photometry(entries: list[str]) -> list[str]:
    """The archives of light curves, or where there are none, their folders."""
    if "phot.tar.gz" in entries:
        return ["phot.tar.gz"]
    archives = list(filter(_ARCHIVE.fullmatch, entries))
    return archives or [name for name in entries if name.startswith("phot") and name[-1] == "/"]


def _fetch_archive(server: Server, remote: str, target: Path) -> set[str]:
    if target.exists():
        try:
            return _stars_in_archive(target)
        except DamagedDownload:
            log.warning("%s is damaged, so it is fetched again.", target)
    return server.download(remote, target, _stars_in_archive)


def _stars_in_archive(path: Path) -> set[str]:
    """Read an archive to its end, which checks its CRC. Nothing is unpacked."""
    try:
        with gzip.open(path) as stream, tarfile.open(fileobj=stream, mode="r|") as archive:
            stars = _stars(member.name for member in archive if member.isfile())
            while stream.read(MEGABYTE):
                pass
    except (gzip.BadGzipFile, EOFError, zlib.error, tarfile.TarError) as error:
        raise DamagedDownload("what arrived is no whole .tar.gz archive") from error
    return stars


def _fetch_files(server: Server, remote: str, folder: Path) -> set[str]:
    names = list(_light_curves_below(server, remote))
    with server.progress(f"{remote} (files)", len(names)) as advance:
        for name in names:
            if not (folder / name).exists():
                with atomic_path(folder / name) as scratch:
                    scratch.write_bytes(server.read(remote + name))
            advance(1)
    return _stars(names)


def _light_curves_below(server: Server, remote: str) -> Iterator[str]:
    """The .dat files in a folder and in its folders of bands."""
    for entry in server.entries(remote):
        inside = server.entries(remote + entry) if entry.endswith("/") else [""]
        yield from (entry + name for name in inside if (entry + name).endswith(".dat"))


def _stars(names: Iterable[str]) -> set[str]:
    return {PurePosixPath(name).stem for name in names if name.endswith(".dat")}
