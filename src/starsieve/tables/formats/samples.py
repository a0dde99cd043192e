"""Tell a table of samples from light curves, when it happens to have genes named T and MAG."""

import re

import polars as pl

from starsieve.errors import StarsieveError
from starsieve.files.delimited import read_delimited
from starsieve.files.source import HEAD_BYTES, Source
from starsieve.files.text import decode
from starsieve.tables.columns import ID_NAMES, LABEL_NAMES, find_column, plain

MOST_CURVE_COLUMNS = 500  # the widest surveys' tables of points have a few hundred
FEW_COLUMNS = 8
PARQUET_ROWS = 2000
_ONLY_IN_CURVES = re.compile(r"[a-z]*jd[a-z]{0,3}|(mag|flux)?(err(or)?|sigma)|[de](mag|flux)")
_MAY_NAME_A_STAR = re.compile(r"id$|name|star|obj|source|target")


def holds_samples(source: Source, label_column: str | None = None) -> bool:
    """Whether the start of a CSV or Parquet file shows that its rows are no points of curves.

    It does by its width, by a name of its own in each row, or by classes that change with no star.
    """
    head = source.head()
    first_line = head.partition(b"\n")[0].partition(b"\r")[0]
    if b"\0" not in first_line and max(map(first_line.count, b",;\t")) > MOST_CURVE_COLUMNS:
        return True
    try:
        frame, is_whole = _first_rows(source, head)
    except (StarsieveError, pl.exceptions.PolarsError):
        return False
    words = [plain(name) for name in frame.columns]
    if len(frame) < 3 or any(map(_ONLY_IN_CURVES.fullmatch, words)):
        return False
    if frame.width > MOST_CURVE_COLUMNS or any(kind.is_nested() for kind in frame.dtypes):
        return frame.width > MOST_CURVE_COLUMNS
    label = find_column(frame.columns, [plain(label_column)] if label_column else LABEL_NAMES)
    classes_change = label is not None and frame.to_series(label).n_unique() > 1
    # Points that are sorted by time may also begin with a different star in each row.
    at = find_column(frame.columns, [*ID_NAMES, "column1"])
    if at is not None and (is_whole or frame.width > FEW_COLUMNS):
        ids = frame.to_series(at).cast(pl.String)
        if ids.is_unique().all() and (classes_change or ids.str.contains("^[A-Za-z]").all()):
            return True
    return classes_change and not any(map(_MAY_NAME_A_STAR.search, words))


def _first_rows(source: Source, head: bytes) -> tuple[pl.DataFrame, bool]:
    """The rows, and whether they are all."""
    if head.startswith(b"PAR1") and source.path:
        frame = pl.scan_parquet(source.path, glob=False).head(PARQUET_ROWS).collect()
        return frame, len(frame) < PARQUET_ROWS
    is_whole = len(head) < HEAD_BYTES
    lines = decode(head).splitlines()[: None if is_whole else -1]
    rows = [line for line in lines if not line.startswith("#")]
    return read_delimited("\n".join(rows), source.name) if len(
        rows
    ) > 3 else pl.DataFrame(), is_whole
