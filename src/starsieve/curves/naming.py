"""What a file's name says: the star, the band, or that the file holds no light curve."""

import os
import re
from collections.abc import Iterable
from typing import NamedTuple

_TEXT_SUFFIXES = ("dat", "txt", "csv", "tsv", "tab", "tbl", "lc", "mjd", "time", "phot", "ecsv")
_SUFFIXES = frozenset([*_TEXT_SUFFIXES, "fit", "fits", "xml", "vot", "votable", "parquet", "pq"])
_PACKING = frozenset(["gz", "bz2", "xz"])
_BAND_SUFFIXES = frozenset([*"UBVRIJHKugrizy", "Ks"])
_BAND_FOLDERS = {band + phase: band for band in "IV" for phase in ("", "_o2", "_o3", "_o4")}

_SIDE_NAMES = re.compile(
    r"(read_?me|licen[cs]e|copying|changelog|citation|md5sums?|sha\d+sums?|manifest)([._-].*)?"
    r"|(ident|remarks|labels)(\.\w+)+|.*\.labels\.\w+"
    r"|_(common_)?metadata|_success|(hats\.|collection\.)?properties|partition_info\.csv"
    r"|(point_map|skymap.*)\.fits|(data_thumbnail|per_\w+_statistics)\.parquet"
    r"|thumbs\.db|desktop\.ini"
    r"|.*\.(md|rst|pdf|ps|eps|png|jpe?g|gif|svg|html?|json|ya?ml|toml|log|py|ipynb|sh|sieve|crc)",
    re.IGNORECASE,
)
_OGLE_TABLE = re.compile(rb"(OGLE-[\w.-]+ ).*\n(?!\1)")  # a line a star
# A labels file, or one of our own results.
_RESULTS = re.compile(rb'\W*id"?[,;\t]"?(label|class|n_points|period)\b', re.IGNORECASE)


class Name(NamedTuple):
    """A star's files in several bands share `folder` and `star`."""

    folder: str
    star: str
    band: str


def parse_name(path: str) -> Name:
    folder, _, star = path.replace(os.sep, "/").rpartition("/")
    stem, _, suffix = star.rpartition(".")
    if stem and suffix.lower() in _PACKING:
        star = stem
        stem, _, suffix = star.rpartition(".")
    if stem and suffix.lower() in _SUFFIXES:
        star = stem
        stem, _, suffix = star.rpartition(".")
        if stem and suffix in _BAND_SUFFIXES:
            return Name(folder, printable(stem), suffix)
    above, _, parent = folder.rpartition("/")
    if band := _BAND_FOLDERS.get(parent):
        return Name(f"{above}/{parent[1:]}", printable(star), band)
    return Name(folder, printable(star), "")


def printable(name: str) -> str:
    """The name with the bytes that are no UTF-8 spelled out, so that a table can hold it."""
    return name if name.isascii() else os.fsencode(name).decode(errors="backslashreplace")


def has_side_name(path: str) -> bool:
    """Is this named like the notes, plots and indexes that come with light curves?"""
    return _SIDE_NAMES.fullmatch(path.replace(os.sep, "/").rpartition("/")[2]) is not None


def is_ogle_table(head: bytes) -> bool:
    return _OGLE_TABLE.match(head) is not None


def starts_like_results(head: bytes) -> bool:
    return _RESULTS.match(head) is not None


def matching_band(wanted: str, bands: Iterable[str]) -> str | None:
    """The band that the user means. Letter case counts only where both spellings occur."""
    alike = [band for band in bands if band.lower() == wanted.lower()]
    return wanted if wanted in alike else next(iter(alike), None)
