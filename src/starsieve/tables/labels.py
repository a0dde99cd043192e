"""Label files: a table of id and label, one label a line, or GenePattern's CLS."""

import io
import logging
import os
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from starsieve.arrays import Array
from starsieve.errors import StarsieveError, some_of
from starsieve.files.cells import unguarded
from starsieve.files.delimited import read_delimited, split_lines
from starsieve.files.frames import FilePath, read_bytes, typed_frame
from starsieve.files.layout import is_number
from starsieve.files.text import decode
from starsieve.tables.columns import (
    ID_NAMES,
    LABEL_NAMES,
    as_labels,
    as_text,
    find_column,
    plain,
    require_column,
    warn_of_lookalikes,
)
from starsieve.tables.formats.in_memory import labels_frame
from starsieve.tables.formats.workbook import as_delimited

log = logging.getLogger(__name__)

_CLS_COUNTS = re.compile(r"\s*\d+\s+\d+\s+1\s*")


def read_labels(path: FilePath, ids: Sequence[str], label_column: str | None = None) -> Array:
    """Read the label of each id.

    Parameters
    ----------
    path : path
        A table of id and label, one label a line in the order of `ids`, or a CLS file.
    ids : sequence of str
    label_column : str, optional
        Another column than `label` or `class`, such as a patient's id.

    Returns
    -------
    ndarray of str
        "" where the file has none.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("labels.csv").write_text("id,label\\ns2,ill\\ns1,well\\n")
    >>> read_labels("labels.csv", ["s1", "s2", "s3"]).tolist()
    ['well', 'ill', '']
    """
    return LabelFile.at(path).labels(ids, label_column)


def read_column(path: FilePath, ids: Sequence[str], name: str) -> Array:
    """Like `read_labels`, for a column that many rows may lack, such as a patient or a subtype."""
    file = LabelFile.at(path)
    content = _content(file.data, file.name, ids, name)
    if isinstance(content, pl.Series):
        raise StarsieveError(f"{path}: this is a list of labels, with no column {name}. Add one.")
    return _from_frame(content, file.name, ids, name)


def read_facts(path: FilePath, ids: Sequence[str]) -> dict[str, Array]:
    """Each column of a side file as text, in the order of `ids`. Empty for a list of labels."""
    file = LabelFile.at(path)
    try:
        frame = _content(file.data, file.name, ids, None)
    except StarsieveError:
        return {}
    if isinstance(frame, pl.Series):
        return {}
    if (id_at := _id_column(frame, ids)) is not None:
        row_of = {key: row for row, key in enumerate(as_text(frame.to_series(id_at)).tolist())}
        rows = [row_of.get(key, -1) for key in ids]
    elif len(frame) == len(ids):
        rows = list(range(len(ids)))
    else:
        return {}
    plain_columns = (cells for cells in frame.iter_columns() if not cells.dtype.is_nested())
    return {cells.name: np.append(as_labels(cells), "")[rows] for cells in plain_columns}


class LabelFile(NamedTuple):
    name: str
    data: bytes

    @classmethod
    def at(cls, path: FilePath) -> "LabelFile":
        return cls(str(path), as_delimited(read_bytes(path), str(path), is_side=True))

    @classmethod
    def of(cls, labels: Any) -> "LabelFile":
        """From a path, or from labels in memory."""
        if isinstance(labels, str | os.PathLike):
            return cls.at(labels)
        labels_frame(labels).write_parquet(content := io.BytesIO())
        return cls("The labels", content.getvalue())

    def labels(self, ids: Sequence[str], label_column: str | None = None) -> Array:
        labels = _parse(self.data, self.name, ids, label_column)
        n_matched = np.count_nonzero(labels != "")
        level = logging.INFO if n_matched == len(ids) else logging.WARNING
        log.log(level, f"{self.name}: {n_matched:,} of {len(ids):,} ids matched.")
        warn_of_lookalikes(np.unique(labels).tolist(), self.name)
        return labels

    def coverage(self, ids: Sequence[str], label_column: str | None) -> float:
        """The share of these ids that would get a label."""
        try:
            labels = _parse(self.data, self.name, ids, label_column)
        except StarsieveError:
            return 0.0
        return np.count_nonzero(labels != "") / max(len(ids), 1)


def _parse(data: bytes, name: str, ids: Sequence[str], label_column: str | None) -> Array:
    content = _content(data, name, ids, label_column)
    if isinstance(content, pl.Series):
        return _in_row_order(content, len(ids), name)
    return _from_frame(content, name, ids, label_column)


def _content(
    data: bytes, name: str, ids: Sequence[str], label_column: str | None
) -> pl.DataFrame | pl.Series:
    """A table, or a list of labels."""
    frame = typed_frame(data, name)
    if frame is None:
        text = decode(data)
        lines = [line.strip() for line in split_lines(text, name)]
        filled = [line for line in lines if line]
        if len(filled) > 1 and _CLS_COUNTS.fullmatch(filled[0]):
            return _cls_labels(filled, name)
        if _is_one_column(filled, ids, label_column):
            return _listed_labels(lines, len(ids), label_column)
        wanted = {plain(label_column)} if label_column else {*LABEL_NAMES, *ID_NAMES}
        known = set(ids)

        def is_header(cells: list[str]) -> bool:
            return not wanted.isdisjoint(map(plain, cells))

        frame = read_delimited(text, name, is_header=is_header)
        if frame.width == 2 and frame.columns[0] in known:  # the first line was no header
            first = pl.DataFrame({title: [title] for title in frame.columns})
            frame = pl.concat([first, frame])
    return frame


def _is_one_column(lines: list[str], ids: Sequence[str], label_column: str | None) -> bool:
    """Blanks part two columns only if the first holds ids; otherwise they are part of a label."""
    rows = [line for line in lines[:200] if not line.startswith("#")]
    if any(plain(row) == "idlabel" for row in rows):
        return False
    if 2 * sum(bool(re.search(r"[,;\t|].", re.sub(r'"[^"]*"', "x", row))) for row in rows) > len(
        rows
    ):
        return False
    words = [row.split() for row in rows if " " in row]
    headers = {*ID_NAMES, *ids}
    named = words and label_column in words[0]
    return not named and not any(row[0] in headers or plain(row[0]) in headers for row in words)


def _listed_labels(lines: list[str], n_rows: int, label_column: str | None) -> pl.Series:
    lines = [line.rstrip(",;").strip('"') for line in lines if not line.startswith("#")]
    labels = [line for line in lines if line]
    if labels and _starts_with_title(labels, n_rows, label_column):
        lines, labels = lines[lines.index(labels[0]) + 1 :], labels[1:]
    if len(labels) < n_rows <= len(lines) and not any(lines[n_rows:]) and len(lines) > n_rows:
        labels = lines[:n_rows]  # empty lines stand for rows without a label
    return pl.select(unguarded(pl.lit(pl.Series(labels, dtype=pl.String)))).to_series()


def _starts_with_title(labels: list[str], n_rows: int, label_column: str | None) -> bool:
    """One line too many is a title only if it looks unlike the labels."""
    title, rest = labels[0], labels[1:]
    if title in rest:
        return False
    if plain(title) in (*LABEL_NAMES, "labels", plain(label_column or "class")):
        return True
    return len(rest) == n_rows and not is_number(title) and 1 not in Counter(rest).values()


def _cls_labels(lines: list[str], name: str) -> pl.Series:
    """Line 2 names the classes; line 3 gives each sample a number from 0, or a name."""
    names = lines[1].lstrip("#").split() if lines[1].startswith("#") else []
    marks = " ".join(line for line in lines[1:] if not line.startswith("#")).split()
    seen = list(dict.fromkeys(marks))
    if not names or set(seen) <= set(names):
        return pl.Series(marks, dtype=pl.String)
    is_numbered = set(seen) <= set(map(str, range(len(names))))
    if not is_numbered and len(seen) != len(names):
        raise StarsieveError(
            f"{name}: line 2 names {len(names)} classes, but line 3 holds {len(seen)}. "
            "Give each class one name without blanks."
        )
    class_of = {mark: names[int(mark) if is_numbered else at] for at, mark in enumerate(seen)}
    if all(map(str.isdecimal, seen)) and seen != sorted(seen, key=int):
        log.warning(
            f"{name}: the order of the classes is ambiguous. Line 3 begins with {seen[0]}, which "
            f"is read as {class_of[seen[0]]}; but some programs give the first name of line 2 to "
            "the lowest number, and others to the first that appears. To be sure, write the names "
            "themselves in line 3."
        )
    return pl.Series([class_of[mark] for mark in marks])


def _in_row_order(labels: pl.Series, n_rows: int, name: str) -> Array:
    if len(labels) != n_rows:
        raise StarsieveError(
            f"{name}: it holds {len(labels):,} labels, but the input has {n_rows:,} rows. "
            "Give one label a line in row order, or a table with the columns id and label."
        )
    return as_labels(labels)


def _from_frame(
    frame: pl.DataFrame, name: str, ids: Sequence[str], label_column: str | None
) -> Array:
    titles = frame.columns
    id_at = _id_column(frame, ids)
    if label_column:
        label_at = require_column(titles, label_column, name)
    elif (found := find_column(titles, LABEL_NAMES)) is not None:
        label_at = found
    elif len(titles) == 1 or (len(titles) == 2 and id_at is not None):
        label_at = len(titles) - 1 - (id_at or 0)
    else:
        raise StarsieveError(
            f"{name}: no column is named label or class. "
            f"Pick one with `label_column=`: {some_of(titles, 20)}."
        )
    if id_at is None or frame.width == 1:
        return _in_row_order(frame.to_series(label_at), len(ids), name)
    keys, labels = as_text(frame.to_series(id_at)), as_labels(frame.to_series(label_at))
    by_id: dict[str, str] = {}
    for key, label in zip(keys.tolist(), labels.tolist(), strict=True):
        if key and label and by_id.setdefault(key, label) != label:
            raise StarsieveError(
                f"{name}: {key} is listed as both {by_id[key]} and {label}. Keep one row an id."
            )
    matched = np.array([by_id.get(key, "") for key in ids], dtype=str)
    if not by_id and len(frame):
        raise StarsieveError(f"{name}: the column {titles[label_at]} is empty. Fill it in.")
    if not (matched != "").any():
        raise StarsieveError(
            f"{name}: 0 of {len(ids):,} ids matched. The input has {some_of(ids, 3)}; "
            f"the column {titles[id_at]} has {some_of(keys, 3) or 'none'}. Spell them alike."
        )
    return matched


def _id_column(frame: pl.DataFrame, ids: Sequence[str]) -> int | None:
    """The column that holds the most ids, of those that are text or are named like an id."""
    known = pl.Series(ids, dtype=pl.String).implode()
    named = find_column(frame.columns, ID_NAMES)
    best, most = named, 0
    for at in sorted(range(frame.width), key=lambda at: at != named):
        if plain(frame.columns[at]) not in LABEL_NAMES:
            cells = pl.Series(as_text(frame.to_series(at)))
            if at not in (named, 0) and cells.cast(pl.Float64, strict=False).null_count() == 0:
                continue
            count = int(cells.unique().is_in(known).sum())
            if count > most and (at == named or 2 * cells.n_unique() > len(cells)):
                best, most = at, count
    return 0 if best is None and frame.width == 2 and len(frame) != len(ids) else best
