"""Classify partitions under a scheduler of your own, such as Dask's `map_partitions`."""

import os
from collections.abc import Iterator
from typing import Any

import polars as pl

from starsieve.curves import Columns, LightCurves, Request, is_table, stars_of
from starsieve.curves.partition import Partition, plan
from starsieve.files.listing import Inputs, list_files
from starsieve.model import Model, load_model
from starsieve.survey.tasks import MIXED, Classify


def partitions(
    inputs: Inputs, band: str | None = None, columns: Columns = None, points: int = MIXED
) -> Iterator[Partition]:
    """Cut the input into picklable pieces of whole stars. `.read()` gives a piece's curves."""
    return plan(list_files(inputs), Request.parse(band, columns), points)


def classify_partition(
    partition: Any,
    model: Model | str | os.PathLike[str] | None = None,
    period: str = "auto",
    abstain: float | None = None,
    metadata: pl.DataFrame | None = None,
    noise: bool | None = None,
    band: str | None = None,
    columns: Columns = None,
) -> Any:
    """Classify one partition on one thread, as `Model.classify` does.

    `partition` is one of `partitions()`, a `LightCurves`, or a table that holds whole stars, to
    which `band` and `columns` apply. A pandas frame gives a pandas frame, and the others a Polars
    frame. The partitions in a piece of a Dask bag give a list of frames.
    """
    loaded = model if isinstance(model, Model) else load_model(model)
    task = Classify(loaded, period, abstain, metadata, noise)
    if isinstance(partition, Partition):
        return task(partition.read(), 1)
    if isinstance(partition, LightCurves):
        return task(partition, 1)
    if not is_table(partition):
        return [task(piece.read(), 1) for piece in partition]
    frame = task(stars_of([partition], Request.parse(band, columns), None), 1)
    if not hasattr(partition, "reset_index"):
        return frame
    import pandas as pd

    types = {column.name: "string" for column in frame if column.dtype == pl.String}
    return pd.DataFrame({column.name: column.to_numpy() for column in frame}).astype(types)
