"""One set of columns for results that differ, as when only some files give positions."""

from collections.abc import Iterable

import polars as pl


def common_schema(schemas: Iterable[pl.Schema]) -> pl.Schema:
    """Every column, each after the one that it follows where it occurs."""
    names: list[str] = []
    every = pl.DataFrame()
    for schema in schemas:
        if schema != every.schema:
            every = pl.concat([every, pl.DataFrame(schema=schema)], how="diagonal_relaxed")
            place = 0
            for name in schema:
                if name not in names:
                    names.insert(place, name)
                place = names.index(name) + 1
            every = every.select(pl.nth(every.get_column_index(name)) for name in names)
    return every.schema


def conformed(frame: pl.DataFrame, schema: pl.Schema) -> pl.DataFrame:
    """The frame with those columns. The cells that it lacks are empty."""
    if frame.schema == schema:
        return frame
    return pl.concat([pl.DataFrame(schema=schema), frame], how="diagonal_relaxed")


def stacked(frames: list[pl.DataFrame]) -> pl.DataFrame:
    schema = common_schema(frame.schema for frame in frames)
    return pl.concat(conformed(frame, schema) for frame in frames)
