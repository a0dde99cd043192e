"""How a format describes itself: the columns of a light curve, and the rows to drop."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl

from starsieve.curves.cleaning import FLAGGED
from starsieve.files.cells import to_numbers

MJD_ZERO = 2_400_000.5
HJD_ZERO = 2_450_000.0


class Rule(NamedTuple):
    """Drop the rows where `test` of these columns is true. Without the columns, drop none."""

    columns: tuple[str, ...]
    test: Callable[..., pl.Series]
    reason: int = FLAGGED


@dataclass(frozen=True)
class Channel:
    """One series of measurements in a table. Fields of the first group name columns."""

    time: str
    value: str
    error: str | None = None
    error_over: str | None = None  # the flux, if `error` is a flux's and `value` a magnitude
    id: str | None = None
    band: str | None = None

    is_flux: bool = False
    star: str | None = None  # the id that the file's header states
    band_name: str = ""  # the band, where no column gives it
    band_names: dict[str, str] = field(default_factory=dict)
    time_zero: float = math.nan
    rules: tuple[Rule, ...] = ()
    errors_optional: bool = False
    ids_ignore_case: bool = False


def text(cells: pl.Series) -> pl.Series:
    return cells.cast(pl.String).str.strip_chars()


def nonzero(cells: pl.Series) -> pl.Series:
    return to_numbers(cells).fill_nan(None) != 0


def true(cells: pl.Series) -> pl.Series:
    return text(cells).str.to_lowercase().is_in(["true", "t", "1", "1.0", "yes"])


def at_least(bound: float) -> Callable[[pl.Series], pl.Series]:
    return lambda cells: to_numbers(cells).fill_nan(None) >= bound


def one_of(*codes: str) -> Callable[[pl.Series], pl.Series]:
    return lambda cells: text(cells).str.to_uppercase().is_in(codes)


def none_of(*codes: str) -> Callable[[pl.Series], pl.Series]:
    return lambda cells: ~one_of(*codes)(cells)
