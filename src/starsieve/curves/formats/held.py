"""Tables in memory as sheets. They are known by their methods, so no library is imported."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from starsieve.curves.foreign import as_days, as_floats, unmask
from starsieve.curves.formats.sheet import Sheet, keywords
from starsieve.errors import StarsieveError


def is_table(thing: Any) -> bool:
    names = getattr(getattr(thing, "dtype", None), "names", None)
    marks = ("colnames", "collect_schema", "reset_index")
    return bool(names) or isinstance(thing, Mapping) or any(hasattr(thing, m) for m in marks)


def held_sheet(table: Any) -> Sheet:
    if isinstance(table, pl.DataFrame | pl.LazyFrame):
        return polars_sheet(table.lazy())
    if hasattr(table, "colnames"):
        return astropy_sheet(table, table.meta)
    if hasattr(table, "reset_index"):  # pandas: a named index may hold the ids or the times
        columns = {name: table.index.get_level_values(name) for name in table.index.names if name}
        if not columns and table.index.dtype.kind == "M":
            columns = {"time": table.index}
        table = columns | dict(table.items())
    names = list(table) if isinstance(table, Mapping) else table.dtype.names
    columns = {str(name): table[name] for name in names}
    return Sheet(list(columns), partial(_fetch, columns))


def astropy_sheet(table: Any, header: Mapping[str, Any]) -> Sheet:
    return Sheet(table.colnames, partial(_fetch, table), keywords(header.items()))


def polars_sheet(frame: pl.LazyFrame, header: Mapping[str, str] | None = None) -> Sheet:
    """Each field of a nested column `lc` is a column `lc.mag`, and is also found as `mag`."""
    columns: dict[str, pl.Expr] = {}
    aliases: dict[str, str] = {}
    for name, kind in frame.collect_schema().items():
        column = pl.selectors.by_name(name).as_expr()
        if isinstance(kind, pl.Struct):
            fields = {field.name: column.struct.field(field.name) for field in kind.fields}
        elif isinstance(kind, pl.List) and isinstance(kind.inner, pl.Struct):
            fields = {
                field.name: column.list.eval(pl.element().struct.field(field.name))
                for field in kind.inner.fields
            }
        else:
            columns[name] = column
            continue
        for field, values in fields.items():
            columns[f"{name}.{field}"] = values
            aliases.setdefault(field, f"{name}.{field}")

    def fetch(names: list[str]) -> pl.DataFrame:
        return frame.select(columns[name].alias(name) for name in names).collect()

    return Sheet(list(columns), fetch, header or {}, aliases=aliases)


def _fetch(table: Any, names: list[str]) -> pl.DataFrame:
    return pl.DataFrame([_series(name, table[name]) for name in names])


def _series(name: str, column: Any) -> pl.Series:
    kind = getattr(getattr(column, "dtype", None), "kind", "")
    if hasattr(column, "jd") or kind in ("M", "m") or (kind == "f" and column.ndim == 1):
        return pl.Series(name, as_days(column))
    if hasattr(column, "isna"):  # pandas
        is_plain = isinstance(column.dtype, np.dtype) and kind != "O"
        column = column.to_numpy() if is_plain else column.to_numpy(dtype=object, na_value=None)
    values, mask = unmask(column)
    if values.ndim > 2:
        raise StarsieveError(f"column {name!r} holds images. Extract a light curve from them.")
    if values.ndim == 2:
        return pl.Series(name, as_floats(column))
    if values.dtype.kind == "O":
        cells = [as_floats(cell) if np.ndim(cell) else cell for cell in values]
        series = pl.Series(name, cells, strict=False)
    elif values.dtype.kind in "SU":
        series = pl.Series(name, values.astype(str)).str.strip_chars()
    else:
        series = pl.Series(name, values.astype(values.dtype.newbyteorder("=")))
    if mask.any():
        return pl.select(pl.when(pl.Series(~mask)).then(series)).to_series()
    return series
