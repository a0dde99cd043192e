"""starsieve plot"""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from starsieve.cli import options
from starsieve.errors import StarsieveError, some_of

if TYPE_CHECKING:
    from starsieve.curves import LightCurves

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
    model: options.ModelFile = None,
    period: options.Period = "auto",
    metadata: options.Metadata = None,
    band: options.Band = None,
    columns: options.Columns = None,
    match: options.Match = None,
    one_star: options.OneStar = False,
    reference_mag: options.ReferenceMag = None,
    jobs: options.Jobs = None,
    quiet: options.Quiet = False,
) -> None:
    """Draw stars: raw and folded curve, periodogram and class probabilities."""
    from starsieve.cli import console

    console.start(jobs, quiet)

    from starsieve.curves import iter_curves
    from starsieve.model import load_model
    from starsieve.model.metadata import known_periods
    from starsieve.report import plot_stars
    from starsieve.report.style import check_image_suffix
    from starsieve.tables import read_metadata

    check_image_suffix(output)
    classifier = load_model(model)
    if classifier.kind != "curves":
        raise StarsieveError(f"{model}: it classifies tables. Give a model of light curves.")
    known = read_metadata(metadata) if metadata else None
    batches = iter_curves(inputs, band, columns, match, one_star, reference_mag)
    curves, missing = _named(batches, ids) if ids else (_first(batches), None)
    if not curves.n_points.any():
        causes = (f"{star}: {why}" for star, why in zip(curves.ids, curves.status, strict=True))
        raise StarsieveError(missing or f"There are no points to draw. {some_of(causes, 3)}")

    results = classifier.classify(curves, period=period, metadata=known)
    plot_stars(curves, results, output, known_periods(known, curves.ids))
    console.log.info("Wrote %s.", output)
    if missing:
        console.complain(missing)
    if missing or curves.unread.any():
        raise Exit(1)


def _first(batches: Iterable[LightCurves]) -> LightCurves:
    from starsieve.cli.console import log
    from starsieve.curves import LightCurves

    curves = LightCurves.concatenate([])
    for batch in batches:
        curves = LightCurves.concatenate([curves, batch.take(slice(FIRST_STARS + 1))])
        if len(curves) > FIRST_STARS:
            log.info("These are the first %d stars. Pick others with --id.", FIRST_STARS)
            break
    return curves.take(slice(FIRST_STARS))


def _named(batches: Iterable[LightCurves], ids: list[str]) -> tuple[LightCurves, str | None]:
    """The stars in the order asked for, and a message if some are not there."""
    from starsieve.curves import LightCurves

    found: dict[str, list[LightCurves]] = {star.strip(): [] for star in ids}
    examples: list[str] = []
    for batch in batches:
        examples = examples or batch.ids[:3]
        for at, star in enumerate(batch.ids):
            if star in found:
                found[star].append(batch.take([at]))
        if all(found.values()):
            break
    curves = LightCurves.concatenate([curve for copies in found.values() for curve in copies])
    if missing := [star for star, copies in found.items() if not copies]:
        return (
            curves,
            f"No star has the id {some_of(missing)}. Ids here look like {some_of(examples)}.",
        )
    return curves, None
