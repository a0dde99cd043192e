"""Side tables: facts to join by id, and the costs of mistakes."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from starsieve.arrays import Floats
from starsieve.errors import StarsieveError, some_of
from starsieve.files.cells import is_missing, to_numbers
from starsieve.files.delimited import read_delimited
from starsieve.files.frames import FilePath, read_bytes, typed_frame
from starsieve.files.layout import HeaderTest
from starsieve.files.text import decode
from starsieve.tables.columns import ID_NAMES, as_text, find_column, plain
from starsieve.tables.formats.workbook import as_delimited


def read_metadata(path: FilePath) -> pl.DataFrame:
    """Read a table of facts to join by id.

    Parameters
    ----------
    path : path
        The ids are in a column named id or the like, or are R's row names.

    Returns
    -------
    polars.DataFrame
        Its first column is `id`, as text and unique. Columns of numbers are typed.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("samples.txt").write_text('"age" "batch"\\n"s1" 61 "a"\\n"s2" 47 "b"\\n')
    >>> read_metadata("samples.txt").rows()
    [('s1', 61, 'a'), ('s2', 47, 'b')]
    """
    frame = _read_side_table(path, lambda cells: any(plain(c) in ID_NAMES for c in cells))
    id_at = find_column(frame.columns, ID_NAMES)
    has_row_names = frame.columns[0] == "column_1" and frame.columns[1:2] != ["column_2"]
    if has_row_names and _row_names_are_ids(frame, id_at):
        id_at = 0
        frame = frame.rename({"id": "id_metadata"}, strict=False)
    if id_at is None:
        raise StarsieveError(
            f"{path}: no column is named id; it has {some_of(frame.columns)}. "
            "Rename the one that names the stars or the samples."
        )
    ids = pl.Series("id", as_text(frame.to_series(id_at)), pl.String)
    others = [_typed(cells) for at, cells in enumerate(frame.iter_columns()) if at != id_at]
    frame = pl.DataFrame([ids, *others]).filter(ids != "")
    if frame["id"].is_duplicated().any():
        frame = frame.unique(maintain_order=True)
    repeated = frame["id"].filter(frame["id"].is_duplicated()).unique(maintain_order=True)
    if len(repeated):
        raise StarsieveError(
            f"{path}: rows that differ share the id {some_of(repeated, 3)}. Keep one row an id."
        )
    return frame


def _read_side_table(path: FilePath, is_header: HeaderTest) -> pl.DataFrame:
    data = as_delimited(read_bytes(path), str(path), is_side=True)
    frame = typed_frame(data, str(path))
    return read_delimited(decode(data), str(path), is_header=is_header) if frame is None else frame


def _row_names_are_ids(frame: pl.DataFrame, named: int | None) -> bool:
    """Text wins over a column named like an id if that one repeats, or names the patient."""
    if named is None:
        return True
    are_text = to_numbers(frame.to_series(0)).null_count() > 0
    is_sure = plain(frame.columns[named]) not in ("patientid", "subjectid")
    return are_text and not (is_sure and frame.to_series(named).is_unique().all())


def _typed(cells: pl.Series) -> pl.Series:
    """Numbers, unless some cell is text, or a code such as 007 that a number would change."""
    if cells.dtype != pl.String:
        return cells
    text = cells.alias("")
    text = text.scatter(is_missing(text).arg_true(), None)
    numbers = to_numbers(text)
    if numbers.null_count() > text.null_count() or text.str.contains(r"^(0\d+|\d{19,})$").any():
        return cells
    whole = text.cast(pl.Int64, strict=False)
    is_whole = whole.null_count() == text.null_count() < len(text)
    return (whole if is_whole else numbers).alias(cells.name)


def read_costs(path: FilePath, classes: Sequence[str]) -> Floats:
    """Read the costs of mistakes.

    Parameters
    ----------
    path : path
        The file names the predicted classes in its header, and the true ones in its first column.
        Without that column, the rows are in the order of the header.
    classes : sequence of str

    Returns
    -------
    ndarray
        True classes by predicted classes, in the order of `classes`.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("costs.csv").write_text("true,well,ill\\nwell,0,1\\nill,5,0\\n")
    >>> read_costs("costs.csv", ["ill", "well"]).tolist()
    [[0.0, 5.0], [1.0, 0.0]]
    """
    names = [str(name) for name in classes]
    frame = _read_side_table(path, lambda cells: set(names) <= set(cells))
    absent = [name for name in names if name not in frame.columns]
    if not absent:
        has_row_names = frame.columns[0] not in names and frame.width > len(frame)
        rows = as_text(frame.to_series(0)).tolist() if has_row_names else frame.columns
        absent = [name for name in names if name not in rows[: len(frame)]]
    if absent:
        raise StarsieveError(
            f"{path}: no costs for the class {some_of(absent)}. Write a header of predicted "
            f"classes (true,{','.join(names)}), then one row for each true class, led by its name."
        )
    order = [rows.index(name) for name in names]
    costs = np.column_stack([to_numbers(frame.get_column(name)).to_numpy() for name in names])
    costs = costs[order]
    wrong = np.argwhere(~np.isfinite(costs) | (costs < 0))
    if len(wrong):
        true, predicted = (names[at] for at in wrong[0])
        raise StarsieveError(
            f"{path}: the cost in row {true}, column {predicted} must be a number of 0 or more."
        )
    return costs
