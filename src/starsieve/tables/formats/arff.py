"""Read Weka's ARFF: dense and sparse rows, every attribute type, row weights."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
import polars as pl

from starsieve.arrays import Array, Floats, Integers, Matrix
from starsieve.errors import StarsieveError, some_of
from starsieve.files.cells import unique_names
from starsieve.files.delimited import check_width, split_lines
from starsieve.tables.columns import row_numbers
from starsieve.tables.formats.arff_header import Attribute, read_header
from starsieve.tables.formats.arff_tokens import MISSING, LineError, split, unquote
from starsieve.tables.matrices import sparse_matrix, stack_rows
from starsieve.tables.table import Table

_CELLS_AT_ONCE = 500_000


class _Row(NamedTuple):
    line: int
    columns: Integers
    tokens: list[str]
    weight: float


class _Lines:
    """An iterator that knows the number of the line it gave last."""

    def __init__(self, lines: list[str]) -> None:
        self.numbered = enumerate(lines, 1)
        self.number = 0

    def __iter__(self) -> Iterator[str]:
        return self

    def __next__(self) -> str:
        self.number, line = next(self.numbered)
        return line


def read_arff(text: str, name: str) -> tuple[Table, str]:
    """Return the table, with string and date attributes as extras, and the last attribute."""
    all_lines = split_lines(text, name)
    lines = _Lines(all_lines)
    try:
        attributes = read_header(lines)
        check_width(len(attributes), name)
        starts = [line.lstrip()[:1] for line in all_lines[lines.number :]]
        n_rows = len(starts) - starts.count("") - starts.count("%")
        builder = _Builder(attributes, name, is_sparse=2 * starts.count("{") > n_rows)
        rows = _rows(lines, len(attributes))
        at_once = max(1, _CELLS_AT_ONCE * 4 * n_rows // len(text))
        while block := list(islice(rows, at_once)):
            builder.add(block)
    except LineError as error:
        raise StarsieveError(f"{name}, line {lines.number:,}: {error}.") from None
    return builder.table(), builder.names[-1]


def _rows(lines: _Lines, width: int) -> Iterator[_Row]:
    every_column = np.arange(width)
    for tokens in filter(None, map(split, lines)):
        weight = 1.0
        if len(tokens) > 3 and tokens[-1] == "}" and tokens[-3] == "{":
            weight, tokens = _weight(tokens[-2]), tokens[:-3]
        if tokens[0] == "{":
            yield _Row(lines.number, _sparse_columns(tokens, width), tokens[2:-1:2], weight)
        elif len(tokens) == width:
            yield _Row(lines.number, every_column, tokens, weight)
        else:
            raise LineError(
                f"this row has {len(tokens):,} values, but {width:,} attributes are declared. "
                "Write ? for a missing value, and put quotes around text with blanks or commas"
            )


def _weight(token: str) -> float:
    weight = float(token) if re.fullmatch(r"(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", token) else np.inf
    if weight == np.inf:
        raise LineError(f"the row's weight is {token}. Write a number of 0 or more")
    return weight


def _sparse_columns(tokens: list[str], width: int) -> Integers:
    indices = tokens[1:-1:2]
    if tokens[-1] != "}" or len(tokens) % 2 or not all(map(str.isdecimal, indices)):
        raise LineError("this sparse row is damaged. Write it as {index value, index value}")
    columns = [int(index) if len(index) < 12 else width for index in indices]
    if max(columns, default=0) >= width:
        raise LineError(f"an index is past the last attribute. Count them from 0 to {width - 1}")
    if len(set(columns)) < len(columns):
        raise LineError("this sparse row gives one index twice. Give each attribute once")
    return np.array(columns, np.int64)


class _Builder:
    """Turns the words of many rows at a time into numbers, level positions, text and dates."""

    def __init__(self, attributes: list[Attribute], name: str, is_sparse: bool) -> None:
        self.attributes, self.name, self.is_sparse = attributes, name, is_sparse
        self.names = unique_names((attribute.name for attribute in attributes), name)
        self.is_nominal = np.array([attribute.kind == "nominal" for attribute in attributes])
        self.is_extra = np.array([attribute.kind in ("string", "date") for attribute in attributes])
        self.levels = pl.DataFrame(
            [
                (column, level, code)
                for column, attribute in enumerate(attributes)
                for code, level in enumerate(attribute.levels)
            ],
            schema={"column": pl.Int64, "text": pl.String, "code": pl.Float64},
            orient="row",
        )
        self.blocks: list[Matrix] = []
        self.extra_cells: list[tuple[int, int, object]] = []
        self.weights: list[float] = []

    def add(self, block: list[_Row]) -> None:
        rows = np.repeat(np.arange(len(block)), [len(row.tokens) for row in block])
        columns = np.concatenate([row.columns for row in block])
        tokens = pl.Series(list(chain.from_iterable(row.tokens for row in block)), dtype=pl.String)
        missing = (tokens == MISSING).to_numpy()
        quoted = (tokens.str.starts_with("'") | tokens.str.starts_with('"')).arg_true()
        if len(quoted):
            tokens.scatter(quoted, [unquote(token) for token in tokens.gather(quoted)])

        values, unread = self._values(tokens, columns)
        values[missing] = np.nan
        extra = self.is_extra[columns]
        for cell in np.flatnonzero(unread & ~missing & ~extra)[:1].tolist():
            raise self._unreadable(block[rows[cell]].line, columns[cell], tokens[cell])
        for row, column, text, gap in zip(
            rows[extra], columns[extra], tokens.filter(extra), missing[extra], strict=True
        ):
            value = None if gap else self._extra(block[row].line, column, text)
            self.extra_cells.append((len(self.weights) + row, column, value))
        self.blocks.append(self._matrix(len(block), rows[~extra], columns[~extra], values[~extra]))
        self.weights += [row.weight for row in block]

    def table(self) -> Table:
        features = np.flatnonzero(~self.is_extra).tolist()
        weights = np.array(self.weights)
        return Table(
            stack_rows(self.blocks or [np.empty((0, len(features)))]),
            [self.names[column] for column in features],
            row_numbers(len(weights)),
            weights=weights if (weights != 1).any() else None,
            nominal={
                place: list(self.attributes[column].levels)
                for place, column in enumerate(features)
                if self.is_nominal[column]
            },
            extras=self._extras(),
        )

    def _values(self, tokens: pl.Series, columns: Integers) -> tuple[Floats, Array]:
        numbers = tokens.cast(pl.Float64, strict=False)
        nominal = np.flatnonzero(self.is_nominal[columns])
        if len(nominal):
            cells = pl.DataFrame({"column": columns[nominal], "text": tokens.gather(nominal)})
            found = cells.join(self.levels, ["column", "text"], "left", maintain_order="left")
            numbers.scatter(nominal, found["code"])
        return numbers.to_numpy(writable=True), numbers.is_null().to_numpy()

    def _matrix(self, n_rows: int, rows: Integers, columns: Integers, values: Floats) -> Matrix:
        places = np.cumsum(~self.is_extra) - 1
        shape = (n_rows, int(places[-1]) + 1)
        if self.is_sparse:
            return sparse_matrix(rows, places[columns], values, shape)
        matrix = np.zeros(shape)
        matrix[rows, places[columns]] = values
        return matrix

    def _extra(self, line: int, column: int, text: str) -> object:
        attribute = self.attributes[column]
        if attribute.kind == "string":
            return text
        try:
            moment = datetime.strptime(text, attribute.date_pattern)
            return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
        except (ValueError, OverflowError, re.error):
            raise self._unreadable(line, column, text) from None

    def _extras(self) -> dict[str, Array]:
        """A cell that a sparse row leaves out is zero: empty text, or the start of 1970."""
        n_rows = len(self.weights)
        extras = {
            column: np.zeros(n_rows, "datetime64[ms]")
            if self.attributes[column].kind == "date"
            else np.full(n_rows, "", object)
            for column in np.flatnonzero(self.is_extra).tolist()
        }
        for row, column, value in self.extra_cells:
            extras[column][row] = value
        return {self.names[column]: cells for column, cells in extras.items()}

    def _unreadable(self, line: int, column: int, text: str) -> StarsieveError:
        attribute = self.attributes[column]
        wanted = {
            "nominal": f"one of its declared labels ({some_of(attribute.levels)})",
            "date": "a date of the declared pattern",
        }.get(attribute.kind, "a number")
        return StarsieveError(
            f"{self.name}, line {line:,}: the attribute {attribute.name} holds {text[:60]!r}, "
            f"which is not {wanted}. Correct it, or write ? for a missing value."
        )
