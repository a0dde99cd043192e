"""What a file's name and comments say: the star, the band, or that it holds no light curve."""

import math
import os
import re
from functools import lru_cache
from typing import NamedTuple

_SUFFIXES = {"dat", "txt", "csv", "tsv", "tab", "tbl", "lc", "mjd", "time", "phot", "ecsv"}
_SUFFIXES |= {"fit", "fits", "xml", "vot", "votable", "parquet", "pq"}
_BAND_ENDINGS = {*"UBVRIJHKugrizy", "Ks"}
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
# OGLE's tables, with a line a star; labels files; and our own results.
_SIDE_CONTENT = re.compile(
    rb'(OGLE-[\w.-]+ ).*\n(?!\1)|(?i:\W*id"?[,;\t]"?(label|class|n_points|period)\b)'
)


class Origin(NamedTuple):
    """A file, and what holds for those of its rows that do not say otherwise.

    Equal ids are one star within a `scope`. That is the file; or a folder, where each band has a
    file; or "", the whole input, where the content states the id.
    """

    file: str
    scope: str
    star: str
    band: str = ""
    ra: float = math.nan
    dec: float = math.nan
    time_system: str = ""


@lru_cache(maxsize=256)  # it is asked once more for each file, a little later
def origin_of(path: str) -> Origin:
    file = printable(path)
    folder, _, star = file.replace(os.sep, "/").rpartition("/")
    stem, _, suffix = star.rpartition(".")
    if stem and suffix.lower() in ("gz", "bz2", "xz"):
        star, (stem, _, suffix) = stem, stem.rpartition(".")
    if stem and suffix.lower() in _SUFFIXES:
        star, (stem, _, band) = stem, stem.rpartition(".")
        if stem and band in _BAND_ENDINGS:
            return Origin(file, folder + "/", stem, band)
    above, _, parent = folder.rpartition("/")
    if band := _BAND_FOLDERS.get(parent, ""):
        return Origin(file, f"{above}/{parent[1:]}/", star, band)
    return Origin(file, file, star)


def printable(name: str) -> str:
    """The name with the bytes that are no UTF-8 spelled out, so that a table can hold it."""
    return name if name.isascii() else os.fsencode(name).decode(errors="backslashreplace")


def is_side_file(path: str, head: bytes) -> bool:
    """Is this like the notes, plots, indexes and results that lie among light curves?"""
    name = path.replace(os.sep, "/").rpartition("/")[2]
    return bool(_SIDE_NAMES.fullmatch(name) or _SIDE_CONTENT.match(head))
