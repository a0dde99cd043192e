"""`starsieve convert`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from starsieve.cli import options
from starsieve.errors import StarsieveError

if TYPE_CHECKING:
    import polars as pl

    from starsieve.curves import LightCurves

Output = Annotated[
    Path,
    Option(
        "-o",
        "--output",
        metavar="OUT",
        help="The suffix picks CSV, TSV, Parquet, FITS, ECSV or VOTable; for a table also ARFF "
        "or svmlight (.svm). Text may end in .gz.",
    ),
]


def command(
    inputs: options.Inputs,
    output: Output,
    labels: options.Labels = None,
    label_column: options.LabelColumn = None,
    transform: options.Transform = None,
    as_: options.As = None,
    band: options.Band = None,
    columns: options.Columns = None,
    match: options.Match = None,
    one_star: options.OneStar = False,
    reference_mag: options.ReferenceMag = None,
    jobs: options.Jobs = None,
    quiet: options.Quiet = False,
) -> None:
    """Write a table, or light curves, in another format.

    A table gets a sample in each row and its labels last. Light curves are cleaned and become one
    long table of id, time, mag and mag_err.
    """
    from starsieve.cli.console import log, start

    start(jobs, quiet)
    from starsieve.cli.inputs import Labelled
    from starsieve.curves import Request
    from starsieve.files.frames import write_frames
    from starsieve.tables import check_table_suffix, read_table, write_table

    check_table_suffix(output)
    request = Request.parse(band, columns, match, one_star, reference_mag)
    source = Labelled(inputs, as_=as_, request=request)
    if source.kind == "table":
        table = read_table(inputs, labels, label_column, transform)
        write_table(table, output, None if labels else label_column)
        labelled = "no labels" if table.y is None else "labels"
        size = f"{len(table):,} rows, {len(table.feature_names):,} features"
        log.info(f"Wrote {size} and {labelled} to {output}.")
        return
    if labels or label_column or transform:
        raise StarsieveError(
            "These are light curves, and --labels, --label-column and --transform are for tables. "
            "Leave them out, or add --as table."
        )
    counts: Counter[str] = Counter()
    write_frames(_long_frames(source.batches(), counts), output)
    log.info(f"Wrote {counts['points']:,} points of {counts['stars']:,} stars to {output}.")
    if counts["empty"]:
        log.warning(f"Stars without a usable point have no row: {counts['empty']:,}.")
    if source.some_unread:
        raise Exit(1)


def _long_frames(batches: Iterable[LightCurves], counts: Counter[str]) -> Iterator[pl.DataFrame]:
    import numpy as np
    import polars as pl

    from starsieve.cli.console import progress

    with progress("Converting") as advance:
        for curves in batches:
            stars = np.repeat(np.arange(len(curves)), curves.n_points)
            n_filled = int(np.count_nonzero(curves.n_points))
            counts.update(points=len(stars), stars=n_filled, empty=len(curves) - n_filled)
            ids = pl.Series(curves.ids, dtype=pl.String).gather(stars)
            cells = {"id": ids, "time": curves.time, "mag": curves.value, "mag_err": curves.error}
            yield pl.DataFrame(cells, nan_to_null=True)
            advance(len(curves))
    if not counts["points"]:
        raise StarsieveError("The input holds no usable point. Check the files, or add --columns.")
