"""A table of any format, whose columns are found by name and fetched only when needed."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
import polars as pl

from starsieve.arrays import Floats, Integers, Mask
from starsieve.errors import StarsieveError

_UNIT = re.compile(
    r"[(\[](.*?)[)\]]|^(?:time|t)[ _/](s|secs?|seconds|min|minutes|h|hrs?|hours)$"
    r"|(?<=\w)[ _]([numµ]?jy|ppm|ppt|deg)$",
    re.IGNORECASE,
)
AFTER_A_PHRASE = "\x1f"
_NOISE = re.compile(r"^[a-z]:|[\W_]+")  # Fink writes `i:jd`


@lru_cache(maxsize=4096)
def key_of(name: str) -> str:
    """`Mag Error`, `mag_error` and `MagError (mag)` all have the key `magerror`."""
    return _NOISE.sub("", _UNIT.sub(lambda unit: "time" if unit[2] else "", name)).lower()


class Labels(NamedTuple):
    """A column of text, as each row's position among `words`. An empty cell is null."""

    words: pl.Series
    codes: Integers

    def matching(self, pattern: str) -> Mask:
        return self.words.str.contains(pattern).fill_null(False).to_numpy()[self.codes]


class Rows(NamedTuple):
    """Fetched columns, with a row a point. File `i` owns the rows `offsets[i]:offsets[i + 1]`."""

    numbers: dict[str, Floats]
    labels: dict[str, Labels]
    offsets: Integers
    warning: str | None = None


def _no_rows(numbers: list[str], labels: list[str]) -> Rows:
    raise StarsieveError("this table has only its header")


@dataclass(frozen=True)
class RawTable:
    """`fetch` takes the columns to give as numbers, led by the time, and those to give as labels.

    `header` holds a file's keywords by `key_of`. `aliases` gives columns a second name to be
    found by, which outranks other columns' names. `nests` has such names for the fields of each
    nested column, the fullest first: a curve lies in one of them.
    """

    names: Sequence[str]
    fetch: Callable[[list[str], list[str]], Rows] = _no_rows
    header: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    aliases: Mapping[str, str] = field(default_factory=dict)
    nests: Mapping[str, Mapping[str, str]] = field(default_factory=dict)

    @cached_property
    def keys(self) -> dict[str, str]:
        """Each key with the first column that has it."""
        keys: dict[str, str] = {}
        for alias, name in [*self.aliases.items(), *zip(self.names, self.names, strict=True)]:
            keys.setdefault(key_of(alias), name)
        return keys

    def find(self, *names: str) -> str | None:
        """The column that has the first of these names."""
        return next((self.keys[key] for key in map(key_of, names) if key in self.keys), None)

    def has(self, *names: str) -> bool:
        return all(map(self.find, names))

    def keyword(self, *names: str) -> str | None:
        return next(filter(None, map(self.header.get, map(key_of, names))), None)

    def number(self, *names: str) -> float:
        """The first of these keywords as a number, or NaN."""
        try:
            return float(self.keyword(*names) or "nan")
        except ValueError:
            return np.nan

    def unit(self, name: str) -> str:
        """A column's unit in lower case, from the format or from its name."""
        return (self.units.get(name) or unit_in(name)).strip(" []()").lower()


def unit_in(name: str) -> str:
    """The unit in a name such as `Time [h]`, or ""."""
    named = _UNIT.search(name)
    return named[named.lastindex or 0] if named else ""


def doubt(phrase: str, advice: str) -> str:
    """A warning that carries a short phrase for the cautions of each star that it concerns."""
    return f"{phrase}{AFTER_A_PHRASE}{advice}"


def keywords(items: Iterable[tuple[object, object]]) -> dict[str, str]:
    """The text and numbers among a table's metadata, as a `RawTable.header`."""
    simple = str | int | float | np.number
    return {key_of(str(key)): str(cell).strip() for key, cell in items if isinstance(cell, simple)}
