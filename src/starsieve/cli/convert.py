"""`starsieve convert`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from starsieve.cli import options, recipe
from starsieve.errors import StarsieveError

if TYPE_CHECKING:
    import polars as pl

    from starsieve.curves import LightCurves, Request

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
    transform: recipe.Transform = None,
    where: recipe.Where = None,
    sheet: recipe.Sheet = None,
    layer: recipe.Layer = None,
    missing: recipe.Missing = None,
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
    long table of id, time, mag and mag_err, with ra and dec where the input has them. That is the
    main band alone; `--band all` or `--band g,r` writes more, and a column of bands.
    """
    from starsieve.cli.console import log, start

    start(jobs, quiet)
    from starsieve.cli.inputs import Labelled
    from starsieve.curves import Request
    from starsieve.files.frames import write_frames
    from starsieve.tables import check_table_suffix, write_table
    from starsieve.tables import transform as transformed

    check_table_suffix(output)
    request = Request.parse(band, columns, match, one_star, reference_mag)
    source = Labelled(inputs, labels, label_column, as_=as_, request=request)
    source.sheet, source.layer, source.missing = sheet, layer, missing
    if source.kind == "table":
        table = transformed(source.rows_where(source.table(labelled=False), where or ()), transform)
        write_table(table, output, None if labels else label_column)
        labelled = "no labels" if table.y is None else "labels"
        size = f"{len(table):,} rows, {len(table.feature_names):,} features"
        log.info(f"Wrote {size} and {labelled} to {output}.")
        return
    if labels or label_column or transform or where:
        raise StarsieveError(
            "These are light curves, and --labels, --label-column, --transform and --where are for "
            "tables. Leave them out, or add --as table."
        )
    counts: Counter[str] = Counter()
    write_frames(_long_frames(source.batches(), request, counts), output)
    log.info(f"Wrote {counts['points']:,} points of {counts['stars']:,} stars to {output}.")
    if counts["empty"]:
        log.warning(f"Stars without a usable point have no row: {counts['empty']:,}.")
    if source.some_unread:
        raise Exit(1)


def _long_frames(
    batches: Iterable[LightCurves], request: Request, counts: Counter[str]
) -> Iterator[pl.DataFrame]:
    """The first batch decides whether there are positions, as a table has one set of columns."""
    from starsieve.cli.console import log, progress

    has_bands = request.band is not None and len(request.bands) != 1
    has_positions = None
    with progress("Converting") as advance:
        for curves in batches:
            has_positions = curves.has_positions if has_positions is None else has_positions
            frame = _long_frame(curves, has_bands)
            n_filled = int(((curves.all_bands if has_bands else curves).n_points > 0).sum())
            counts.update(points=len(frame), stars=n_filled, empty=len(curves) - n_filled)
            counts.update(positions_lost=curves.has_positions and not has_positions)
            unwanted = [] if has_positions else ["ra", "dec"]
            yield frame.drop(
                unwanted if request.match or request.one_star else [*unwanted, "joined"]
            )
            advance(len(curves))
    if counts["positions_lost"]:
        log.warning("Positions are left out, as the first files have none. Name the others first.")
    if not counts["points"]:
        cause = f" {curves.ids[0]}: {curves.status[0]}" if len(curves) else ""
        raise StarsieveError(f"The input holds no usable point.{cause}")


def _long_frame(curves: LightCurves, has_bands: bool) -> pl.DataFrame:
    import numpy as np
    import polars as pl

    points = curves.all_bands if has_bands else curves
    stars = np.repeat(np.arange(len(curves)), points.n_points)
    cells = {"time": points.time, "mag": points.value, "mag_err": points.error}
    frame = pl.DataFrame(
        {"id": pl.Series(curves.ids, dtype=pl.String)[stars], **cells}, nan_to_null=True
    )
    if has_bands:
        names, first = curves.band_table()
        frame = frame.with_columns(band=names[first[stars] + curves.all_bands.band])
    facts = {
        "ra": curves.ra,
        "dec": curves.dec,
        "joined": pl.Series(curves.joined, dtype=pl.String),
    }
    return frame.hstack(pl.DataFrame(facts, nan_to_null=True)[stars])
