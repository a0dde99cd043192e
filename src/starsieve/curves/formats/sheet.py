"""A table whose columns are found by name and fetched only when needed."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import polars as pl

_UNITS = re.compile(r"\(.*?\)|\[.*?\]")
_PUNCTUATION = re.compile(r"[\W_]+")


@lru_cache(maxsize=4096)
def key_of(name: str) -> str:
    """`Mag Error`, `mag_error` and `MagError (mag)` all have the key `magerror`."""
    return _PUNCTUATION.sub("", _UNITS.sub("", name)).lower()


def no_rows(names: Sequence[str]) -> pl.DataFrame:
    return pl.DataFrame(schema=dict.fromkeys(names, pl.String))


@dataclass(frozen=True)
class Sheet:
    """`header` holds a file's keywords by `key_of`, and `preamble` the text above its rows.

    `aliases` gives columns a second name to be found by, which outranks other columns' names.
    """

    names: Sequence[str]
    fetch: Callable[[list[str]], pl.DataFrame] = no_rows
    header: Mapping[str, str] = field(default_factory=dict)
    preamble: str = ""
    aliases: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of_frame(cls, frame: pl.DataFrame, preamble: str = "") -> "Sheet":
        return cls(frame.columns, lambda names: frame[names], preamble=preamble)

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


def keywords(items: Iterable[tuple[object, object]]) -> dict[str, str]:
    """The text and numbers among a table's metadata, as a `Sheet.header`."""
    return {
        key_of(str(name)): str(value).strip()
        for name, value in items
        if isinstance(value, str | int | float)
    }
