"""Tables whose file does not say what each column is: CSV, TSV, Parquet and their kin."""

import logging
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from starsieve.arrays import Array, Floats, Integers, Mask
from starsieve.errors import StarsieveError
from starsieve.files.cells import is_missing, to_numbers
from starsieve.files.delimited import Grid, check_width
from starsieve.tables.columns import (
    ID_NAMES,
    as_extra,
    as_labels,
    as_text,
    plain,
    row_numbers,
    warn_of_lookalikes,
)
from starsieve.tables.formats.thousands import grouped_counts
from starsieve.tables.table import Table

log = logging.getLogger(__name__)

WEIGHTS = "instance_weight"
BEYOND_LIMIT = r"(?i)^\s*([<>≤≥]=?\s*([\d.,]+|l?lo[dq])|n\.?d\.?|b[dq]l|lo[dq])\s*$"
_MOST_LEVELS = 1000
_ENDS_IN_ID = re.compile(r"(?i:[_ .-]id)$|[a-z]I[Dd]$")
_DATE = r"^\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}(\b|T)"


@dataclass(frozen=True, eq=False)
class UntypedTable:
    """Every cell as a number where it is one, and any column as it stands in the file."""

    file: str
    names: list[str]
    numbers: Floats
    is_text: Mask  # by cell: neither a number nor missing
    column: Callable[[int], pl.Series]
    line_numbers: Integers | None = None

    @classmethod
    def from_grid(cls, grid: Grid, file: str) -> "UntypedTable":
        numbers, is_text = read_numbers(grid.cells)
        if (counts := grouped_counts(grid.cells, len(grid.names), file)) is not None:
            numbers, is_text = np.fmax(counts, numbers), is_text & np.isnan(counts)
        shape = (-1, len(grid.names))
        cells = numbers.reshape(shape), is_text.reshape(shape)
        return cls(file, grid.names, *cells, grid.column, grid.line_numbers)

    @classmethod
    def from_frame(cls, frame: pl.DataFrame, file: str) -> "UntypedTable":
        check_width(frame.width, file)
        numbers = np.full(frame.shape, np.nan, order="F")
        is_text = np.zeros(frame.shape, bool, order="F")
        for at, cells in enumerate(frame.iter_columns()):
            if cells.dtype.is_nested() or cells.dtype in (pl.Binary, pl.Duration):
                raise StarsieveError(
                    f"{file}: the column {cells.name} is of the type {cells.dtype}, which a table "
                    "does not support. Give each cell one number or text."
                )
            if cells.dtype.is_numeric() or cells.dtype in (pl.Boolean, pl.Null):
                numbers[:, at] = cells.cast(pl.Float64).to_numpy()
            else:
                is_text[:, at] = True
        return cls(file, frame.columns, numbers, is_text, frame.to_series)

    def with_first(self, first: int) -> "UntypedTable":
        order = [first, *range(first), *range(first + 1, len(self.names))]
        names = [self.names[at] for at in order]
        numbers, is_text = self.numbers[:, order], self.is_text[:, order]
        return UntypedTable(
            self.file, names, numbers, is_text, lambda at: self.column(order[at]), self.line_numbers
        )

    def with_numbered_rows(self) -> "UntypedTable":
        """With a first column of the names row_1, row_2 and so on."""
        names = pl.Series("row", [f"row_{row}" for row in row_numbers(len(self.numbers))])
        return UntypedTable(
            self.file,
            ["row", *self.names],
            np.insert(self.numbers, 0, np.nan, axis=1),
            np.insert(self.is_text, 0, True, axis=1),
            lambda at: self.column(at - 1) if at else names,
            self.line_numbers,
        )

    def without_units(self) -> "UntypedTable":
        """Leave out a first row that has units or dashes above the columns of numbers."""
        if self.line_numbers is None or len(self.numbers) < 4:
            return self
        is_numeric = ~self.is_text[1:].any(axis=0) & ~np.isnan(self.numbers[1:]).all(axis=0)
        is_units = 2 * self.is_text[0, is_numeric].sum() > is_numeric.sum()
        if (self.is_text[0].any() and not is_units) or not np.isnan(self.numbers[0]).all():
            return self
        log.warning(f"{self.file}: line {self.line_numbers[0]} is left out as a row of units.")
        rest = self.numbers[1:], self.is_text[1:], lambda at: self.column(at)[1:]
        return UntypedTable(self.file, self.names, *rest, self.line_numbers[1:])

    def check_for_slips(self, at: int) -> None:
        """Refuse a column of measurements with cells that are no numbers; warn if in doubt."""
        cells, numbers, slips = self.column(at), self.numbers[:, at], self.is_text[:, at]
        if self.line_numbers is None and cells.dtype == pl.String:
            numbers = cells.cast(pl.Float64, strict=False).to_numpy()
            slips = np.isnan(numbers) & ~is_missing(cells).to_numpy()
        values, n_slips = np.unique(numbers[~np.isnan(numbers)]), slips.sum()
        if not (len(values) and n_slips):
            return
        are_few = 4 * n_slips <= len(slips)
        is_measured = len(values) > 10 or (len(values) > 2 and (values % 1).any())
        is_limit = cells.filter(slips).str.contains(BEYOND_LIMIT).all()
        row = int(slips.argmax())
        place = (
            f"row {row + 1:,}" if self.line_numbers is None else f"line {self.line_numbers[row]:,}"
        )
        found = f"{self.file}, {place}: the column {self.names[at]} holds numbers, but here "
        if (are_few and is_measured) or (self.is_assay and (is_limit or n_slips == 1)):
            raise StarsieveError(f"{found}{cells[row][:60]!r}. Correct it or leave it empty.")
        if are_few or is_limit:
            log.warning(f"{found}{cells[row][:60]!r}, so all its values count as categories.")

    @cached_property
    def is_assay(self) -> bool:
        """Whether there are many columns, and nearly all cells are numbers."""
        return len(self.names) > 20 and np.isfinite(self.numbers).mean() > 0.6


def read_numbers(cells: pl.Series) -> tuple[Floats, Mask]:
    """Text cells as numbers, NaN where they are none, and which cells hold other text."""
    numbers = to_numbers(cells)
    is_text = numbers.is_null().to_numpy(writable=True)
    is_text[is_text] = ~is_missing(cells.filter(is_text)).to_numpy()
    return numbers.to_numpy(writable=True), is_text


def samples_in_rows(raw: UntypedTable, text_columns: Collection[str]) -> Table:
    """Numbers and categories become features; ids, free text and `text_columns` become extras."""
    raw = raw.without_units()
    id_at = _id_column(raw, text_columns)
    has_text = np.asarray(raw.is_text.any(axis=0))
    features: list[int] = []
    nominal: dict[int, list[str]] = {}
    extras: dict[str, Array] = {}
    for at, name in enumerate(raw.names):
        if at == id_at or plain(name) in text_columns or _describes_the_row(raw.names, at):
            extras[name] = as_extra(raw.column(at))
        elif not has_text[at]:
            features.append(at)
        elif (levels := _levels(raw, at)) is None:
            extras[name] = as_extra(raw.column(at))
        else:
            cells = raw.column(at).alias("")
            if not isinstance(cells.dtype, pl.Enum):
                # Genotypes such as Aa and AA would draw a warning for every column.
                warn_of_lookalikes(levels, f"{raw.file}, {name}", shortest=3)
                cells = pl.Series(as_labels(cells)).cast(pl.Enum(levels), strict=False)
            raw.numbers[:, at] = cells.to_physical().cast(pl.Float64).to_numpy()
            nominal[len(features)] = levels
            features.append(at)
    n_rows = len(raw.numbers)
    return Table(
        np.ascontiguousarray(raw.numbers.take(features, axis=1)),
        [raw.names[at] for at in features],
        row_numbers(n_rows) if id_at is None else as_text(raw.column(id_at)).tolist(),
        weights=_weights(raw) if extras.pop(WEIGHTS, None) is not None else None,
        nominal=nominal,
        extras=extras,
    )


def _id_column(raw: UntypedTable, text_columns: Collection[str]) -> int | None:
    """The column named id; else one named like an id, or the first, if no cell of it repeats."""
    places = {plain(name): at for at, name in reversed(list(enumerate(raw.names)))}
    if "id" in places:
        return places["id"]
    n_rows, first = len(raw.numbers), raw.numbers[:, 0]
    counts_rows = any(np.array_equal(first, np.arange(n_rows) + start) for start in (0, 1))
    unnamed = raw.names[0] == "column_1" and raw.names[1:2] != ["column_2"]
    is_text = raw.is_text[:, 0].all() and not isinstance(raw.column(0).dtype, pl.Enum)
    is_row_name = is_text or unnamed or (counts_rows and n_rows > 20)
    candidates = [places[name] for name in ID_NAMES if name in places]
    for at in [*candidates, 0] if is_row_name or _ENDS_IN_ID.search(raw.names[0]) else candidates:
        if plain(raw.names[at]) not in text_columns and raw.column(at).n_unique() == n_rows:
            return at
    return None


def _describes_the_row(names: list[str], at: int) -> bool:
    """Another id, a weight, or the count that `starsieve features` writes ahead of the features."""
    name = names[at]
    is_count = at == 1 and names[:2] == ["id", "n_points"]
    return is_count or name == WEIGHTS or _ENDS_IN_ID.search(name) is not None


def _levels(raw: UntypedTable, at: int) -> list[str] | None:
    """The categories of a text column. None if it holds dates, or text that hardly repeats."""
    cells = raw.column(at).alias("")
    if isinstance(cells.dtype, pl.Enum):
        return cells.dtype.categories.to_list()
    if cells.dtype.is_temporal():
        return None
    raw.check_for_slips(at)
    text = pl.Series(as_labels(cells))
    text = text.filter(text != "")
    levels = text.unique().sort()
    hardly_repeats = len(levels) > _MOST_LEVELS or 2 * len(levels) > max(len(text), 20)
    return None if hardly_repeats or levels.str.contains(_DATE).all() else levels.to_list()


def _weights(raw: UntypedTable) -> Floats:
    weights = raw.numbers[:, raw.names.index(WEIGHTS)].copy()
    wrong = ~np.isfinite(weights) | (weights < 0)
    if wrong.any():
        raise StarsieveError(
            f"{raw.file}, row {wrong.argmax() + 1:,}: {WEIGHTS} must be a number of 0 or more."
        )
    return weights
