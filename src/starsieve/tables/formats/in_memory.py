"""pandas frames, mappings and lists as Polars frames."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from starsieve.files.cells import unique_names


def is_frame(given: object) -> bool:
    return hasattr(given, "columns") and hasattr(given, "dtypes")


def as_polars(frame: Any, name: str) -> pl.DataFrame:
    return frame if isinstance(frame, pl.DataFrame) else from_pandas(frame, name)


def from_pandas(frame: Any, name: str) -> pl.DataFrame:
    """An index that is named, or holds text, becomes the first column."""
    columns = [cells for _, cells in frame.items()]
    titles = list(map(str, frame.columns))
    if frame.index.name is not None or frame.index.dtype.kind not in "iu":
        columns.insert(0, frame.index.to_flat_index().to_series())
        titles.insert(0, str(frame.index.name or "column_1"))
    return pl.DataFrame(map(_series, unique_names(titles, name), columns))


def labels_frame(labels: Any) -> pl.DataFrame:
    """Labels as a frame, a pandas series, a mapping from ids, or a list in row order."""
    if hasattr(labels, "to_frame"):
        labels = labels.to_frame("label")
    if is_frame(labels):
        return as_polars(labels, "The labels")
    if isinstance(labels, Mapping):
        return pl.DataFrame([_texts("id", labels), _texts("label", labels.values())])
    return _texts("label", labels).to_frame()


def _series(title: str, cells: Any) -> pl.Series:
    if cells.dtype.kind in "biufM" and not hasattr(cells.dtype, "na_value"):
        return pl.Series(title, cells.to_numpy(), nan_to_null=True)
    values = cells.astype(object).where(cells.notna(), None).tolist()
    if all(value is None or isinstance(value, int | float) for value in values):
        return pl.Series(title, values, strict=False)
    return _texts(title, values)


def _texts(title: str, values: Any) -> pl.Series:
    cells = [None if value is None or value != value else str(value) for value in values]
    return pl.Series(title, cells, pl.String)
