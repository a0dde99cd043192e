"""AnnData, and the matrix folders of 10x Genomics. Counts stay sparse."""

import io
import re
from collections.abc import Callable
from pathlib import PurePath
from typing import Any

import numpy as np

from starsieve.arrays import Matrix
from starsieve.errors import StarsieveError
from starsieve.files.cells import unique_names
from starsieve.files.delimited import check_width
from starsieve.files.text import decode
from starsieve.tables.columns import as_extra
from starsieve.tables.formats.in_memory import from_pandas
from starsieve.tables.table import Table

_MATRIX = re.compile(r"(.*?)(matrix)?\.mtx(\.gz)?", re.IGNORECASE)


def read_h5ad(data: bytes, name: str) -> Table:
    try:
        import h5py
        from anndata.io import read_elem
    except ImportError:
        raise StarsieveError(
            f"{name}: an .h5ad file needs the anndata package. Install starsieve[omics]."
        ) from None
    try:
        with h5py.File(io.BytesIO(data)) as file:
            X, cells, genes = (read_elem(file[key]) for key in ("X", "obs", "var"))
        return from_anndata(X, cells, genes, name)
    except Exception as error:  # h5py and anndata have no common class of error
        raise StarsieveError(
            f"{name}: this is not AnnData with a matrix X, or is damaged ({error}). Write it again "
            "with anndata; of 10x's output, give the matrix folder."
        ) from None


def from_anndata(X: Matrix, cells: Any, genes: Any, name: str) -> Table:
    """`cells` and `genes` are AnnData's `obs` and `var`. The columns of `obs` become extras."""
    facts = from_pandas(cells.reset_index(drop=True), name)
    return Table(
        _as_floats(X),
        unique_names(map(str, genes.index), name),
        list(map(str, cells.index)),
        extras={column.name: as_extra(column) for column in facts.iter_columns()},
    )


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
    from scipy.io import mminfo, mmread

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
        *shape, n_entries = mminfo(io.BytesIO(data))[:3]
        if shape != [len(genes), len(barcodes)] or n_entries > len(data):
            raise ValueError(
                f"it declares {n_entries:,} values in {shape[0]:,} rows and {shape[1]:,} columns, "
                f"for {len(genes):,} genes and {len(barcodes):,} barcodes"
            )
        X = mmread(io.BytesIO(data)).T
    except (ValueError, OverflowError) as error:
        raise StarsieveError(
            f"{name}: cannot be read ({error}). Check that the three files are whole and belong "
            "together."
        ) from None
    symbols = unique_names((line.split("\t")[:2][-1] for line in genes), name)
    path = PurePath(name)
    sample = _MATRIX.sub(r"\1", path.name).strip("_.-") or path.parent.name
    extras = {"sample": np.full(len(barcodes), sample, object)}
    return Table(_as_floats(X), symbols, [line.split("\t")[0] for line in barcodes], extras=extras)


def _as_floats(X: Matrix) -> Matrix:
    from scipy import sparse

    return sparse.csr_array(X, dtype=float) if sparse.issparse(X) else np.asarray(X, float)
