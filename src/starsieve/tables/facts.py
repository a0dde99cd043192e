"""Columns that describe the samples and do not measure them. They are kept among the extras."""

import logging
import operator
import re
from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches

import numpy as np
import polars as pl

from starsieve.arrays import Array, Mask
from starsieve.errors import StarsieveError, some_of
from starsieve.files.cells import to_numbers
from starsieve.tables.columns import (
    LABEL_NAMES,
    as_labels,
    as_series,
    find_column,
    plain,
)
from starsieve.tables.matrices import stack_columns
from starsieve.tables.roles import as_no_feature, column_cells, column_names, without_column
from starsieve.tables.table import Table

log = logging.getLogger(__name__)

_CONDITION = re.compile(r"\s*(.+?)\s*(!=|==?|[<>]=?)\s*(.*?)\s*")
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def with_facts(
    table: Table, names: Sequence[str], metadata: pl.DataFrame | None = None, required: bool = True
) -> Table:
    """Make extras of these columns of the table or of `metadata`: numbers, or text if any is."""
    for name in names:
        own, theirs = column_names(table), [] if metadata is None else metadata.columns
        found = name if name in own else _spelling(name, theirs) or _spelling(name, own)
        if found is None:
            if required:
                raise _no_such_fact(
                    name,
                    [key for key in (*theirs, *table.extras) if key != "id"],
                    table.feature_names,
                )
            continue
        if metadata is not None and found in theirs and name not in own:
            cells = side_facts(metadata.select("id", it=metadata[found]), table.ids)["it"]
        else:
            cells, table = as_labels(column_cells(table, found)), without_column(table, found)
        table = replace(table, extras=table.extras | {name: _typed(name, cells, table.ids)})
    return table


def _no_such_fact(name: str, facts: list[str], features: list[str]) -> StarsieveError:
    close = get_close_matches(name, [*facts, *features[:20_000]], 1)
    hint = f" Did you mean {close[0]}?" if close else f" There are {some_of(facts)}." * bool(facts)
    return StarsieveError(
        f"There is no column {name}, in the table or in `metadata=` or `labels=`.{hint}"
    )


def side_facts(metadata: pl.DataFrame | None, ids: Sequence[str]) -> dict[str, Array]:
    """Each column of the metadata as text, in the order of `ids`."""
    if metadata is None:
        return {}
    row_of = {key: row for row, key in enumerate(metadata["id"].cast(pl.String))}
    rows = [row_of.get(key, -1) for key in ids]
    columns = (cells for cells in metadata.drop("id") if not cells.dtype.is_nested())
    return {cells.name: np.append(as_labels(cells), "")[rows] for cells in columns}


def _spelling(name: str, names: Sequence[str]) -> str | None:
    at = names.index(name) if name in names else find_column(names, [plain(name)])
    return None if at is None else names[at]


def _typed(name: str, cells: Array, ids: Sequence[str]) -> Array:
    numbers = to_numbers(pl.Series(cells)).to_numpy()
    stray = ~np.isfinite(numbers) & (cells != "")
    if not stray.any():
        return numbers
    if len(np.unique(numbers[~np.isnan(numbers)])) > 10 and 4 * stray.sum() <= len(cells):
        raise StarsieveError(
            f"The column {name} holds numbers, but {str(cells[stray][0])!r} for the sample "
            f"{ids[stray.argmax()]}. Correct it or leave it empty."
        )
    return cells


def as_words(extra: Array) -> Array:
    """An extra column as text, "" where missing."""
    return extra if extra.dtype.kind == "U" else as_labels(as_series("", extra))


def with_facts_as_features(table: Table, names: Sequence[str]) -> Table:
    """Append these extras, as `with_facts` made them, to the features."""
    if not names:
        return table
    columns, nominal = [], dict(table.nominal)
    for at, name in enumerate(names, len(table.feature_names)):
        cells = table.extras[name]
        if cells.dtype.kind != "f":
            levels = np.unique(cells[cells != ""])
            nominal[at] = levels.tolist()
            cells = np.where(cells == "", np.nan, np.searchsorted(levels, cells))
        columns.append(cells)
    return replace(
        table,
        X=stack_columns([table.X, np.column_stack(columns)]),
        feature_names=[*table.feature_names, *names],
        nominal=nominal,
        extras={name: cells for name, cells in table.extras.items() if name not in names},
    )


def _words_of(name: str, table: Table, metadata: pl.DataFrame | None) -> Array:
    """A column as text. Unless some column has that name, id, label and reads are the row's own."""
    if name not in (*column_names(table), *(() if metadata is None else metadata.columns)):
        if name == "id":
            return np.array(table.ids)
        if name == "reads":
            return as_words(table.row_sums())
        if table.y is not None and name.casefold() in (*LABEL_NAMES, table.label_name.casefold()):
            return np.asarray(table.y)
    if name in table.extras:
        return as_words(table.extras[name])
    return as_words(with_facts(table, [name], metadata).extras[name])


def _parse(condition: str) -> tuple[str, ...]:
    """The column, the sign and the value."""
    if not (found := _CONDITION.fullmatch(condition)):
        raise StarsieveError(f"`where={condition}`: write COLUMN=VALUE, such as site=stool.")
    return found.groups()


def _in_order(name: str, cells: Array, sign: str, value: str) -> Mask:
    *numbers, bound = to_numbers(pl.Series([*cells.tolist(), value])).to_numpy()
    if np.isnan(bound) or np.isnan(numbers).all():
        raise StarsieveError(f"`where={name}{sign}{value}`: {sign} compares numbers. Use = or !=.")
    return _ORDERS[sign](np.array(numbers), bound)


def rows_where(
    table: Table, conditions: Sequence[str], metadata: pl.DataFrame | None = None
) -> tuple[Table, Mask]:
    """Which rows meet the conditions, in which one column's values add up.

    Also the table, in which a column that is held to one value is no feature any more.
    """
    wanted: dict[tuple[str, bool], Mask] = {}
    kept = np.ones(len(table), bool)
    for name, sign, value in map(_parse, conditions):
        cells, equal = _words_of(name, table, metadata), sign != "!="
        if sign in _ORDERS:
            kept &= _in_order(name, cells, sign, value)
            continue
        if equal and "," not in value and name in table.feature_names:
            table = as_no_feature(table, name)
        present = np.unique(cells).tolist()
        listed = [value] if _matches(value, present) else value.split(",")
        if absent := [word for word in listed if not _matches(word, present)]:
            raise StarsieveError(
                f"`where=`: no row has {name} = {absent[0]}. It holds {some_of(present, 20)}."
            )
        hits = np.isin(cells, [match for word in listed for match in _matches(word, present)])
        wanted[name, equal] = hits | wanted.get((name, equal), False)
    for (_, equal), hits in wanted.items():
        kept &= hits == equal
    if conditions and not kept.any():
        raise StarsieveError(f"`where=`: no row has {' and '.join(conditions)}.")
    if conditions:
        log.info(f"Kept the {kept.sum():,} of {len(kept):,} rows with {' and '.join(conditions)}.")
    return table, kept


def _matches(word: str, present: list[str]) -> list[str]:
    """The values that a typed word stands for: itself, or else it in another case or as 1.0."""
    word = word.strip()
    if word in present:
        return [word]
    number = re.sub(r"(?<=\d)\.0*$|^0+(?=\d)", "", word)
    return [value for value in present if value.casefold() in (word.casefold(), number)]
