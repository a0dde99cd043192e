"""starsieve plot"""

import math
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from starsieve.cli import classifying, options
from starsieve.errors import StarsieveError, some_of

FIRST_STARS = 12


def command(
    inputs: options.Inputs,
    output: Annotated[
        Path, Option("-o", "--output", metavar="OUT.png", help="A PNG, PDF, SVG or JPEG file.")
    ],
    ids: Annotated[
        list[str] | None,
        Option("--id", metavar="ID", help="A star; may be repeated.  [default: the first 12]"),
    ] = None,
    fold: Annotated[
        float | None, Option("--fold", metavar="DAYS", help="Fold on this period.")
    ] = None,
    model: options.ModelFile = None,
    period: options.Period = "auto",
    field: classifying.Field = None,
    metadata: options.Metadata = None,
    band: options.Band = None,
    columns: options.Columns = None,
    match: options.Match = None,
    one_star: options.OneStar = False,
    reference_mag: options.ReferenceMag = None,
    jobs: options.Jobs = None,
    quiet: options.Quiet = False,
) -> None:
    """Draw stars: every band raw and folded, the fit, periodogram and class probabilities."""
    from starsieve.cli import console

    console.start(jobs, quiet)

    import numpy as np

    from starsieve.cli.picking import first_stars, named_stars, whole_input
    from starsieve.curves import iter_curves
    from starsieve.model import load_model
    from starsieve.model.finding import as_seen_by
    from starsieve.model.metadata import known_periods
    from starsieve.report.stars import plot_solved
    from starsieve.report.style import check_image_suffix
    from starsieve.tables import read_metadata

    check_image_suffix(output)
    if fold is not None and not 0 < fold < math.inf:
        raise StarsieveError(f"--fold takes a period in days above zero, not {fold:g}.")
    classifier = load_model(model)
    if classifier.kind != "curves":
        raise StarsieveError(f"{model}: it classifies tables. Give a model of light curves.")
    known = read_metadata(metadata) if metadata else None
    batches = partial(iter_curves, inputs, band, columns, match, one_star, reference_mag)
    if ids:
        curves, missing = named_stars(batches(), ids)
    else:
        (curves, has_more), missing = first_stars(batches(), FIRST_STARS), None
        if has_more:
            console.log.info("These are the first %d stars. Pick others with --id.", FIRST_STARS)
    if not curves.n_points.any():
        causes = (f"{star}: {why}" for star, why in zip(curves.ids, curves.status, strict=True))
        raise StarsieveError(missing or f"There are no points to draw. {some_of(causes, 3)}")

    whole = whole_input(batches) if ids or field else curves  # a first look reads no further
    learned = classifier.field_of(whole, field, period, known)
    sifting = classifier.sift(curves, period, known, field=learned or False)
    seen = as_seen_by(classifier.sieve, learned.apply(curves) if learned else curves)
    results = sifting.predictions.to_frame()
    periods = (
        results["period"].to_numpy() if period == "always" else known_periods(known, curves.ids)
    )
    periods = np.full(len(curves), fold) if fold else periods
    plot_solved(seen, results, output, periods, sifting.solution)
    console.log.info("Wrote %s.", output)
    if missing:
        console.complain(missing)
    if missing or curves.unread.any():
        raise Exit(1)
