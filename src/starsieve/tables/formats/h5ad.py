"""AnnData, in a file or in memory. Counts stay sparse."""

import logging
import os
import pickle
import subprocess
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from starsieve.arrays import Array, Matrix
from starsieve.errors import StarsieveError, some_of
from starsieve.tables.columns import as_extra
from starsieve.tables.formats import biom_refusal
from starsieve.tables.formats.in_memory import from_pandas
from starsieve.tables.formats.tenx import only_genes
from starsieve.tables.matrices import as_floats
from starsieve.tables.table import Table

log = logging.getLogger(__name__)


def read_h5ad(data: bytes, name: str, layer: str | None = None) -> Table:
    if not find_spec("h5py"):
        raise StarsieveError(f"{name}: an .h5ad file needs h5py. Install starsieve[omics].")
    try:
        parts = _in_child(data, layer)
        if "is_biom" in parts:
            raise biom_refusal(name)
        _check_layer(layer, parts["layers"], "X" in parts, name)
        ids, genes = (_index(parts[key]) for key in ("obs", "var"))
        titles = parts["obs"]["@column-order"]
        facts = [_column(str(title), parts["obs"][title]) for title in titles]
        kinds = _column("", parts["var"].get("feature_types", np.array([], str))).to_list()
        return _table(_matrix(parts["X"], (len(ids), len(genes))), ids, genes, facts, kinds, name)
    except StarsieveError:
        raise
    except (ValueError, LookupError, TypeError, pl.exceptions.PolarsError) as error:
        raise StarsieveError(
            f"{name}: this is not AnnData with a matrix X, or is damaged ({error}). Write it again "
            "with anndata; of 10x's output, give the matrix folder."
        ) from None


def from_anndata(given: Any, name: str, layer: str | None = None) -> Table:
    """The columns of `obs` become extras. A backed matrix is read into memory."""
    layers = [key for key in given.layers if key] + ["raw"] * (given.raw is not None)
    _check_layer(layer, layers, layer in layers if layer else given.X is not None, name)
    source = given.raw if layer == "raw" and "raw" not in given.layers else given
    X = given.layers[layer] if layer and source is given else source.X
    X = X.to_memory() if hasattr(X, "to_memory") else X
    facts = from_pandas(given.obs.reset_index(drop=True), name).get_columns()
    ids, genes = (list(map(str, frame.index)) for frame in (given.obs, source.var))
    try:
        return _table(X, ids, genes, facts, list(source.var.get("feature_types", ())), name)
    except ValueError as error:
        raise StarsieveError(f"{name}: its matrix is damaged ({error}). Build it again.") from None


def _in_child(data: bytes, layer: str | None) -> dict[str, Any]:
    command = [sys.executable, "-P", str(Path(__file__).with_name("hdf5_child.py")), layer or ""]
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(sys.path),
        "OPENBLAS_NUM_THREADS": "1",
    }
    patience = 60 + len(data) / 1e5
    try:
        done = subprocess.run(
            command, input=data, capture_output=True, env=environment, timeout=patience
        )
    except subprocess.TimeoutExpired:
        raise ValueError("the HDF5 library does not finish reading it") from None
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise ValueError(cause[:200] or "the HDF5 library fails on it")
    return pickle.loads(done.stdout)


def _check_layer(layer: str | None, layers: list[str], is_there: bool, name: str) -> None:
    if not is_there:
        lacking = f"layer {layer}" if layer else "matrix X"
        remedy = f"`layer=` takes {some_of(layers)}." if layers else "It has no other layer."
        raise StarsieveError(f"{name}: there is no {lacking}. {remedy}")
    if layers and not layer:
        log.info(f"{name}: read the matrix X. `layer=` would take {some_of(layers)}.")


def _index(frame: dict[str, Any]) -> list[str]:
    return _column("", frame[frame["@_index"]]).cast(pl.String).fill_null("").to_list()


def _column(title: str, stored: Any) -> pl.Series:
    """An array; or codes into categories; or values with a mask of the missing ones."""
    if not isinstance(stored, dict):
        if stored.ndim != 1 or stored.dtype.kind not in "biufOU":
            raise ValueError(f"the column {title} holds no list of numbers or text")
        if stored.dtype.kind in "OU":
            return pl.Series(title, stored.tolist(), pl.String)
        return pl.Series(title, stored.astype(stored.dtype.newbyteorder("=")), nan_to_null=True)
    if "codes" in stored:
        codes = _column(title, stored["codes"]).replace(-1, None)
        return _column(title, stored["categories"]).gather(codes)
    return _column(title, stored["values"]).scatter(np.flatnonzero(stored["mask"]), None)


def _matrix(stored: Any, shape: tuple[int, int]) -> Matrix:
    from scipy import sparse

    if not isinstance(stored, dict):
        return stored
    if tuple(stored["@shape"]) != shape:
        raise ValueError(f"its matrix is not {shape[0]:,} cells by {shape[1]:,} genes")
    form = {"csr_matrix": sparse.csr_array, "csc_matrix": sparse.csc_array}[
        stored["@encoding-type"]
    ]
    if stored["indptr"][-1] != len(stored["data"]):
        raise ValueError("its matrix has values that belong to no cell")
    return form((stored["data"], stored["indices"], stored["indptr"]), shape)


def _table(
    X: Matrix,
    ids: list[str],
    genes: list[str],
    facts: Sequence[pl.Series],
    kinds: list[str],
    name: str,
) -> Table:
    X = as_floats(X)
    if X.shape != (len(ids), len(genes)) or any(len(cells) != len(ids) for cells in facts):
        raise ValueError(f"its parts are not all for {len(ids):,} cells and {len(genes):,} genes")
    extras: dict[str, Array] = {cells.name: as_extra(cells) for cells in facts}
    return only_genes(Table(X, genes, ids, extras=extras), kinds, name)
