"""Tables in memory. They are known by their methods, so no library is imported."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import polars as pl

from starsieve.curves.io.formats.cells import rows_of
from starsieve.curves.io.raw_table import RawTable, Rows, keywords
from starsieve.curves.units import as_days, as_floats, unmask
from starsieve.errors import StarsieveError

_SAMPLE_ROWS = 200


def is_table(thing: Any) -> bool:
    names = getattr(getattr(thing, "dtype", None), "names", None)
    marks = ("colnames", "collect_schema", "reset_index")
    return bool(names) or isinstance(thing, Mapping) or any(hasattr(thing, m) for m in marks)


def held_table(table: Any, header: Mapping[str, Any] | None = None) -> RawTable:
    if isinstance(table, pl.DataFrame | pl.LazyFrame):
        return polars_table(table.lazy())
    if hasattr(table, "reset_index"):
        columns = _pandas_columns(table)
    else:
        names = getattr(table, "colnames", table if isinstance(table, Mapping) else None)
        columns = {str(name): table[name] for name in names or table.dtype.names or ()}
    facts = {**(table.meta if hasattr(table, "colnames") else {}), **(header or {})}
    units = {name: str(getattr(column, "unit", None) or "") for name, column in columns.items()}
    units |= {name: "d" for name, column in columns.items() if hasattr(type(column), "to_datetime")}

    def fetch(numbers: list[str], labels: list[str]) -> Rows:
        frame = pl.DataFrame([_series(name, columns[name]) for name in {*numbers, *labels}])
        return rows_of(frame, numbers, labels)

    nests: dict[str, dict[str, str]] = {}
    for name in (name for name in columns if "." in name):
        nests.setdefault(name.partition(".")[0], {})[name.partition(".")[2]] = name
    nests = _fullest_first(nests, lambda name: _series(name, columns[name][:_SAMPLE_ROWS]))
    return RawTable(list(columns), fetch, keywords(facts.items()), units, nests=nests)


def polars_table(
    frame: pl.LazyFrame, header: Mapping[str, str] | None = None, rows: slice | None = None
) -> RawTable:
    """Each field of a nested column `lc` is a column `lc.mag`, and is also found as `mag`."""
    columns: dict[str, pl.Expr] = {}
    nests: dict[str, dict[str, str]] = {}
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
            columns[name], fields = column, {}
        for field, values in fields.items():
            columns[f"{name}.{field}"] = values
            nests.setdefault(name, {})[field] = f"{name}.{field}"

    def fetch(numbers: list[str], labels: list[str]) -> Rows:
        part = frame.slice(rows.start, rows.stop - rows.start) if rows else frame
        chosen = part.select(columns[name].alias(name) for name in {*numbers, *labels})
        return rows_of(chosen.collect(), numbers, labels)

    top = frame.head(_SAMPLE_ROWS)
    nests = _fullest_first(nests, lambda name: top.select(columns[name]).collect().to_series())
    return RawTable(list(columns), fetch, header or {}, nests=nests)


def _fullest_first(
    nests: dict[str, dict[str, str]], sample: Callable[[str], pl.Series]
) -> dict[str, dict[str, str]]:
    def n_points(nest: str) -> float:
        cells = sample(next(iter(nests[nest].values())))
        return float(cells.list.len().sum()) if cells.dtype == pl.List else 0

    order = sorted(nests, key=n_points, reverse=True) if len(nests) > 1 else nests
    return {nest: nests[nest] for nest in order}


def _pandas_columns(frame: Any) -> dict[str, Any]:
    """An index may hold the ids or the times, and a column of nested-pandas whole curves."""
    columns = {str(name): frame.index.get_level_values(name) for name in frame.index.names if name}
    if not columns and frame.index.dtype.kind == "M":
        columns = {"time": frame.index}
    for name, column in frame.items():
        if hasattr(column.dtype, "pyarrow_dtype") and str(column.dtype).startswith("nested"):
            fields = pl.Series(column.array.struct_array).struct.unnest()
            columns |= {f"{name}.{field.name}": field for field in fields}
            columns.setdefault("name", frame.index)
        else:
            columns[str(name)] = column
    return columns


def _series(name: str, column: Any) -> pl.Series:
    if isinstance(column, pl.Series):
        return column.alias(name)
    kind = getattr(getattr(column, "dtype", None), "kind", "")
    if hasattr(column, "jd") or kind in ("M", "m"):
        return pl.Series(name, as_days(column))
    if hasattr(column, "isna"):  # pandas
        is_plain = isinstance(column.dtype, np.dtype) and kind != "O"
        column = column.to_numpy() if is_plain else column.to_numpy(dtype=object, na_value=None)
    values, mask = unmask(column)
    if values.ndim > 2:
        raise StarsieveError(f"column {name!r} holds images. Extract a light curve from them.")
    if values.ndim == 2:
        parts = as_floats(column)  # FITS holds Astropy's Time as a day and its fraction
        is_date = parts.shape[1] == 2 and not (abs(parts[:, 1]) > 1).any()
        return pl.Series(name, parts.sum(axis=1) if is_date else parts)
    if values.dtype.kind == "O":
        cells = [as_floats(cell) if np.ndim(cell) else cell for cell in values]
        series = pl.Series(name, cells, strict=False)
    elif values.dtype.kind in "SU":
        series = pl.Series(name, values.astype(str)).str.strip_chars()
    else:
        series = pl.Series(name, values.astype(values.dtype.newbyteorder("=")))
    return pl.select(pl.when(pl.Series(~mask)).then(series)).to_series() if mask.any() else series
