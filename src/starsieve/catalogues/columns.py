"""Find a catalogue's columns under the names that archives and people give them."""

import re
from collections.abc import Iterable
from functools import lru_cache

import polars as pl

from starsieve.files.cells import to_numbers

_UNIT = re.compile(r"\s*[(\[][^)\]]*[)\]]\s*$|(?<=\w\w)[ _](deg|degrees|mas|arcsec|days?|d)$")


@lru_cache(maxsize=65_536)
def key_of(name: str) -> str:
    """The name without case, punctuation or unit: `Plx [mas]` gives `plx`."""
    return re.sub(r"[^a-z0-9]", "", _UNIT.sub("", name.strip().lower()))


def find(columns: Iterable[str], keys: str) -> str | None:
    """The column with the first of these keys, which blanks part, that any column has."""
    by_key = {key_of(name): name for name in reversed(list(columns))}
    return next((by_key[key] for key in keys.split() if key in by_key), None)


def numbers(frame: pl.DataFrame, name: str | None, low: float, high: float) -> pl.Series:
    """A column as Float64. It is null where it is absent, or not between `low` and `high`."""
    if name is None or not (frame[name].dtype.is_numeric() or frame[name].dtype == pl.String):
        return nothing(len(frame))
    values = to_numbers(frame[name]).alias("")
    return where((values > low) & (values < high), values)


def nothing(length: int) -> pl.Series:
    return pl.repeat(None, length, dtype=pl.Float64, eager=True)


def where(condition: pl.Series, values: pl.Series) -> pl.Series:
    """The values, with null wherever the condition does not hold."""
    return pl.select(pl.when(condition).then(values)).to_series()
