"""The matrix folders of 10x Genomics. Counts stay sparse."""

import io
import logging
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path, PurePath

import numpy as np
import polars as pl

from starsieve.arrays import Matrix
from starsieve.errors import StarsieveError, some_of
from starsieve.files.cells import unique_names
from starsieve.files.delimited import check_width
from starsieve.files.text import decode
from starsieve.tables.matrices import as_floats
from starsieve.tables.table import Table

log = logging.getLogger(__name__)

GENES = "Gene Expression"
_MATRIX = re.compile(r"(.*?)(matrix)?\.mtx(\.gz)?", re.IGNORECASE)
# The folders that Cell Ranger and STARsolo make inside a sample's own.
_PIPELINE = re.compile(
    r"(sample_)?((filtered|raw)_)?(feature|gene)_bc_matri(x|ces)(_mex)?(\.[\w.]+)?|outs|count|"
    r"Solo\.out|Gene(Full)?|filtered|raw|hg\d\d|mm\d\d|GRC[hm]\d\d"
)
_HEADER = re.compile(rb"(%[^\n]*\n|\s*\n)*")
_BROKEN_NUMBER = r"[eE][+-]?[^\d+-]|[eE][+-]{2}|[\d.+-][+-]|\.\d*\.|[eE][+-]?\d+[.eE]"


def side_files(name: str) -> tuple[list[str], list[str]]:
    """The names that a matrix's lists of genes and of cells may have. Empty for no matrix."""
    if not (found := _MATRIX.fullmatch(name)):
        return [], []
    stems = (
        [found[1]]
        if found[2]
        else [f"{found[1]}_", f"{found[1]}.", name.removesuffix(PurePath(name).name)]
    )

    def spellings(*words: str) -> list[str]:
        return [f"{stem}{word}.tsv{gz}" for stem in stems for word in words for gz in (".gz", "")]

    return spellings("features", "genes"), spellings("barcodes")


def read_10x(data: bytes, name: str, beside: Callable[[str], bytes]) -> Table:
    """A gene goes by its symbol. The extra column `sample` names the folder or the prefix."""
    genes, barcodes = (
        decode(next(filter(None, map(beside, names)), b"")).strip().splitlines()
        for names in side_files(name)
    )
    if not (genes and barcodes):
        raise StarsieveError(
            f"{name}: features.tsv (or genes.tsv) and barcodes.tsv must lie beside this matrix. "
            "Give the whole folder."
        )
    check_width(len(genes), name)
    try:
        X = _read_matrix(data, (len(genes), len(barcodes)), name)
    except (ValueError, OverflowError) as error:
        raise StarsieveError(
            f"{name}: cannot be read ({error}). Check that the three files are whole and belong "
            "together."
        ) from None
    fields = [line.split("\t") for line in genes]
    extras = {"sample": np.full(len(barcodes), _sample_name(name), object)}
    ids = [line.split("\t")[0] for line in barcodes]
    table = Table(X, [row[:2][-1] for row in fields], ids, extras=extras)
    return only_genes(table, ["".join(row[2:3]).strip() for row in fields], name)


def only_genes(table: Table, kinds: Sequence[str], name: str) -> Table:
    """Leave out antibodies, guides and peaks where there are genes too, and make names unique."""
    others = Counter(kind for kind in kinds if kind != GENES)
    if others and GENES in kinds and len(kinds) == len(table.feature_names):
        listed = some_of(f"{count:,} of {kind}" for kind, count in others.items())
        log.warning(f"{name}: left out the features that are not {GENES}: {listed}.")
        table = table.take_columns(np.flatnonzero(np.array(kinds) == GENES))
    return replace(table, feature_names=unique_names(table.feature_names, name))


def _read_matrix(data: bytes, shape: tuple[int, int], name: str) -> Matrix:
    """SciPy's parser crashes on a NUL or an open last line, and skips what follows a number."""
    from scipy.io import mminfo, mmread

    start = _HEADER.match(data).end()  # type: ignore[union-attr]
    banner, body = data.partition(b"\n")[0].replace(b"integer", b"real"), data[start:]
    if stray := _stray_text(body):
        line = data.count(b"\n", 0, start + (body + b"\n").find(stray)) + 1
        raise ValueError(f"line {line:,} has a broken number, at {stray.decode('latin-1')!r}")
    if not data.endswith(b"\n"):
        if not data[-1:].isdigit():
            raise ValueError("it stops in the middle of a line")
        log.warning(f"{name}: the last line has no end, so its number may be cut short.")
    if not banner.isascii() or b"\0" in banner or b"complex" in banner:
        raise ValueError("its first line does not declare real numbers")
    data = b"".join([banner, b"\n", body, b"\n"])
    *declared, n_entries = mminfo(io.BytesIO(data))[:3]
    if tuple(declared) != shape or n_entries > len(data):
        raise ValueError(
            f"it declares {n_entries:,} values in {declared[0]:,} rows and {declared[1]:,} "
            f"columns, for {shape[0]:,} genes and {shape[1]:,} barcodes"
        )
    if shape[0] != shape[1] and b"general" not in banner.lower():
        raise ValueError("it is declared symmetric, and is not square")
    return as_floats(mmread(io.BytesIO(data)).T)


def _stray_text(body: bytes) -> bytes:
    unusual = body.translate(None, b"0123456789 \t\r\n")
    if not unusual or (stray := unusual.translate(None, b".eE+-")):
        return unusual and stray[:1]
    return (pl.Series([body.decode() + "\n"]).str.extract(_BROKEN_NUMBER, 0)[0] or "").encode()


def _sample_name(name: str) -> str:
    path = Path(name).absolute()
    prefix = _MATRIX.sub(r"\1", path.name).strip("_.-")
    own = (folder.name for folder in path.parents if not _PIPELINE.fullmatch(folder.name))
    return prefix or re.sub(r"[_.-](filtered|raw)_\w+_bc_matri\w+$", "", next(own))
