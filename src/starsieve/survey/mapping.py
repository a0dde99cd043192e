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
    inputs: Inputs,
    band: str | None = None,
    columns: Columns = None,
    points: int = MIXED,
    match: float | None = None,
    one_star: bool = False,
    reference_mag: float | None = None,
) -> Iterator[Partition]:
    """Cut the input into picklable pieces of whole stars.

    Parameters
    ----------
    inputs, band, columns, match, one_star, reference_mag
        As in `read_curves`.
    points : int
        About how many points a piece holds.

    Returns
    -------
    iterator of Partition
        `.read()` gives a piece's `LightCurves`.

    Examples
    --------
    >>> batches = (piece.read() for piece in partitions("survey.parquet"))  # doctest: +SKIP
    """
    request = Request.parse(band, columns, match, one_star, reference_mag)
    return plan(list_files(inputs), request, points)


def classify_partition(
    partition: Any,
    model: Model | str | os.PathLike[str] | None = None,
    period: str = "auto",
    abstain: float | None = None,
    metadata: pl.DataFrame | None = None,
    noise: bool | None = None,
    band: str | None = None,
    columns: Columns = None,
    match: float | None = None,
    one_star: bool = False,
    reference_mag: float | None = None,
) -> Any:
    """Classify one partition on one thread, as `Model.classify` does.

    Parameters
    ----------
    partition : Partition, LightCurves, table or iterable of Partition
        One of `partitions()`, a table that holds whole stars, or a piece of a Dask bag.
    model, period, abstain, metadata, noise
        As in `starsieve.classify`.
    band, columns, match, one_star, reference_mag
        As in `read_curves`. They apply to a table.

    Returns
    -------
    DataFrame or list of DataFrame
        A pandas frame for a pandas frame, a list for a piece of a bag, and else a Polars frame.

    Examples
    --------
    >>> import polars as pl
    >>> table = pl.DataFrame({"id": "a", "time": range(20), "mag": [15.0, 15.1] * 10})
    >>> classify_partition(table, period="never").select("id", "n_points").rows()
    [('a', 20)]
    """
    loaded = load_model(model)
    task = Classify(loaded, period, abstain, metadata, noise)
    if isinstance(partition, Partition):
        return task(partition.read(), 1)
    if isinstance(partition, LightCurves):
        return task(partition, 1)
    if not is_table(partition):
        return [task(piece.read(), 1) for piece in partition]
    request = Request.parse(band, columns, match, one_star, reference_mag)
    frame = task(stars_of([partition], request, None), 1)
    if not hasattr(partition, "reset_index"):
        return frame
    import pandas as pd

    types = {column.name: "string" for column in frame if column.dtype == pl.String}
    return pd.DataFrame({column.name: column.to_numpy() for column in frame}).astype(types)
