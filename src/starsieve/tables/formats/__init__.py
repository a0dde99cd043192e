"""One reader a format, and the detector that picks among them."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from typing import Literal

from starsieve.errors import StarsieveError
from starsieve.files.text import decode

Format = Literal["arff", "gct", "geo", "svmlight", "nips", "h5ad", "10x", "biom"]

_ARFF = re.compile(r"^\s*@(relation|attribute)\s", re.IGNORECASE | re.MULTILINE)
_GCT = re.compile(r'\s*"?#1\.\d"?[\t,; ]*[\r\n]+\d+[\t,; ]')
_GEO = re.compile(r'^"?!(Series_|Sample_|series_matrix_table_begin)', re.MULTILINE)
# The look-behind and the look-ahead keep a time of day, 12:30:05, from passing as a cell.
_SPARSE_ROW = re.compile(r"([^\s:]+\s+)?(qid:\S+\s*)?((?<!\S)\d+:[^\s:,;]+(?!\S)\s*)+(#.*)?")
_BIOM = re.compile(rb"\s*\{.{0,500}Biological Observation Matrix", re.DOTALL)
SVMLIGHT_SUFFIXES = (".svm", ".svmlight", ".libsvm")


def detect_format(name: str, head: bytes) -> Format | None:
    """The format of a file that can only be a table, from its name and its first bytes."""
    name = name.lower().removesuffix(".gz")
    if name.endswith((".biom", ".qza")) or _BIOM.match(head):
        return "biom"
    if name.endswith(".h5ad") or head.startswith(b"\x89HDF\r\n"):
        return "h5ad"
    if name.endswith(".mtx"):
        return "10x"
    if b"\0" in head[:4096] and not head.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        return None
    text = decode(head[:65536])
    if name.endswith(".arff") or _ARFF.search(text):
        return "arff"
    if _GCT.match(text):
        return "gct"
    if _GEO.search(text):
        return "geo"
    rows = [line.strip() for line in text.splitlines() if line.strip()[:1] not in ("", "#")]
    starts = [" ".join(row[:400].split()[:8]) for row in rows[:-1][:5] or rows]
    is_sparse = any(":" in row for row in starts) and all(
        _SPARSE_ROW.fullmatch(row) or re.fullmatch(r"[+-]?\d+", row) for row in starts
    )
    if name.endswith(".data") and re.fullmatch(r"[\d\s:.eE+-]+", text):
        return "svmlight" if is_sparse and ":" not in starts[0].split()[0] else "nips"
    return "svmlight" if is_sparse or name.endswith(SVMLIGHT_SUFFIXES) else None


def biom_refusal(name: str) -> StarsieveError:
    unpack = "qiime tools export --input-path TABLE.qza --output-path . && " * name.endswith(".qza")
    return StarsieveError(
        f"{name}: BIOM is not read. Export it as text, which is: {unpack}biom convert "
        "-i feature-table.biom -o table.tsv --to-tsv"
    )


def looks_like_table(name: str, head: bytes) -> bool:
    """Whether a file is in a format that holds tables only, such as ARFF, GCT or .h5ad.

    Parameters
    ----------
    name : str
    head : bytes
        The start of the file, decompressed.

    Returns
    -------
    bool

    Examples
    --------
    >>> looks_like_table("iris", b"@relation iris"), looks_like_table("a.csv", b"time,mag")
    (True, False)
    """
    found = detect_format(name, head)
    return name.lower().endswith(".h5ad") if found == "h5ad" else found is not None
