"""Write a `Table` in the format that a file's suffix names."""

import logging
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import polars as pl

from starsieve.errors import StarsieveError, some_of
from starsieve.files import frames
from starsieve.files.atomic import atomic_path
from starsieve.files.cells import unique_names
from starsieve.parallel import blocks
from starsieve.tables.columns import (
    LABEL_NAMES,
    as_series,
    as_text,
    level_names,
    number_text,
    plain,
    row_numbers,
)
from starsieve.tables.formats import SVMLIGHT_SUFFIXES
from starsieve.tables.formats.arff_writer import arff_lines
from starsieve.tables.formats.untyped import WEIGHTS
from starsieve.tables.matrices import is_sparse, to_dense
from starsieve.tables.table import Table

log = logging.getLogger(__name__)

_CELLS_AT_ONCE = 8_000_000


def check_table_suffix(path: frames.FilePath) -> None:
    """Refuse a name that picks no format. Call it before the work, not after.

    Parameters
    ----------
    path : path

    Examples
    --------
    >>> check_table_suffix("small.arff.gz")
    """
    if frames.split_suffix(path)[0] not in (".arff", *SVMLIGHT_SUFFIXES):
        frames.check_suffix(path, also=".arff, .svm, ")


def write_table(table: Table, path: frames.FilePath, label_column: str | None = None) -> None:
    """Write ARFF, svmlight, CSV, TSV, Parquet, FITS, ECSV or VOTable; text may end in `.gz`.

    Parameters
    ----------
    table : Table
    path : path
        Its suffix picks the format.
    label_column : str, optional
        The name of the labels, which come last. By default one that `read_table` finds.

    Examples
    --------
    >>> from pathlib import Path
    >>> write_table(Table(np.array([[1.5]]), ["gene"], ["s1"], np.array(["ill"])), "t.csv")
    >>> Path("t.csv").read_text().split()
    ['id,gene,class', 's1,1.5,ill']
    """
    check_table_suffix(path)
    suffix = frames.split_suffix(path)[0]
    is_found = suffix == ".arff" or plain(table.label_name) in LABEL_NAMES
    label = label_column or (table.label_name if is_found else "class")
    if suffix in SVMLIGHT_SUFFIXES:
        _write_lines(_svmlight_lines(table, str(path)), path)
        return
    # What the table's columns are named stays; the label yields.
    label = unique_names([*table.extras, *table.feature_names, label], str(path))[-1]
    if suffix == ".arff":
        relation = Path(path).name.partition(".")[0]
        _write_lines(arff_lines(table, _leading_columns(table), label, relation), path)
    else:
        frames.write_frames(_frames(table, label), path)


def _leading_columns(table: Table) -> list[pl.Series]:
    """The extras, led by the ids unless they are among them or merely count the rows."""
    extras = [as_series(name, cells) for name, cells in table.extras.items()]
    if table.ids == row_numbers(len(table)) or "id" in table.feature_names:
        return extras
    if any(cells.name == "id" or as_text(cells).tolist() == table.ids for cells in extras):
        return extras
    return [pl.Series("id", table.ids, pl.String), *extras]


def _frames(table: Table, label: str) -> Iterator[pl.DataFrame]:
    before, after = _leading_columns(table), []
    if table.weights is not None:
        after.append(pl.Series(WEIGHTS, table.weights))
    if table.y is not None:
        after.append(as_series("", table.y).replace("", None).alias(label))
    is_whole = _whole_columns(table)
    size = _CELLS_AT_ONCE // (len(table.feature_names) + 1) + 1
    for rows in blocks(len(table), size) or [slice(0)]:
        features = []
        for at, values in enumerate(np.ascontiguousarray(to_dense(table.X[rows]).T)):
            name = table.feature_names[at]
            if at in table.nominal:
                levels = table.nominal[at]
                features.append(level_names(values, levels).cast(pl.Enum(levels)).alias(name))
            else:
                cells = pl.Series(name, values, nan_to_null=True)
                features.append(cells.cast(pl.Int64) if is_whole[at] else cells)
        yield pl.DataFrame([*(c[rows] for c in before), *features, *(c[rows] for c in after)])


def _whole_columns(table: Table) -> np.ndarray:
    values = table.X.data if is_sparse(table.X) else table.X
    is_whole = np.isnan(values) | ((values == np.rint(values)) & (np.abs(values) < 2**53))
    if is_sparse(table.X):
        return np.bincount(table.X.indices[~is_whole], minlength=table.X.shape[1]) == 0
    return is_whole.all(axis=0)


def _svmlight_lines(table: Table, name: str) -> Iterator[str]:
    from scipy import sparse

    lost = ["column names", *table.extras]
    lost += ["level names (their positions stand in)"] * bool(table.nominal)
    lost += ["weights"] * (table.weights is not None)
    log.warning("%s: svmlight has no place for %s.", name, some_of(lost))
    X, width = sparse.csr_array(table.X).sorted_indices(), len(table.feature_names)
    for row, label in enumerate(_numbered_labels(table, name)):
        cells = slice(X.indptr[row], X.indptr[row + 1])
        values = number_text(X.data[cells]).fill_null("nan")
        pairs = dict(zip((X.indices[cells] + 1).tolist(), values, strict=True))
        if row == 0:
            pairs.setdefault(width, "0")  # the highest column tells a reader the width
        yield " ".join([label, *(f"{column}:{value}" for column, value in pairs.items())])


def _numbered_labels(table: Table, name: str) -> list[str]:
    if table.y is None or (table.y == "").any():
        raise StarsieveError(
            f"{name}: svmlight needs a label for every row. Give them with --labels or "
            "--label-column, or write .arff."
        )
    classes, codes = np.unique(table.y, return_inverse=True)
    if pl.Series(classes).cast(pl.Float64, strict=False).is_finite().fill_null(False).all():
        return table.y.tolist()
    numbering = some_of((f"{number} is {label}" for number, label in enumerate(classes, 1)), 100)
    log.warning("%s: svmlight's labels are numbers, so %s.", name, numbering)
    return [str(code + 1) for code in codes]


def _write_lines(lines: Iterable[str], path: frames.FilePath) -> None:
    with atomic_path(path) as scratch, frames.open_for_writing(scratch) as file:
        for line in lines:
            file.write(f"{line}\n".encode())
