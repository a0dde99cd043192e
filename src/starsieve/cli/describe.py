"""starsieve describe"""

from __future__ import annotations

import json
import logging
import math
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from starsieve.cli import answers, classifying, options
from starsieve.errors import StarsieveError, some_of

if TYPE_CHECKING:
    from starsieve.curves import LightCurves
    from starsieve.description import Description

MOST_STARS = 100
MOST_IDS = 2000  # before they are joined
SAME_STAR = 1.5  # arcseconds
NEARBY, MOST_DOWNLOADS = 0.01, 12  # degrees, and the stars that one star's files may seem to hold


def command(
    inputs: options.Inputs,
    ids: Annotated[
        list[str] | None,
        Option("--id", metavar="ID", help="A star; may be repeated.  [default: all, up to 100]"),
    ] = None,
    as_json: options.Json = False,
    report: options.Report = None,
    model: options.ModelFile = None,
    period: options.Period = "auto",
    field: classifying.Field = None,
    classes: answers.Classes = None,
    shares: answers.Shares = None,
    metadata: options.Metadata = None,
    crossmatch: classifying.Crossmatch = None,
    radius: classifying.Radius = 2.0,
    curve_only: classifying.CurveOnly = False,
    band: options.Band = None,
    columns: options.Columns = None,
    match: Annotated[
        float | None,
        Option(
            "--match",
            metavar="ARCSEC",
            help="Join ids that lie within this distance; 0 joins none.  [default: 1.5]",
        ),
    ] = None,
    one_star: options.OneStar = False,
    reference_mag: options.ReferenceMag = None,
    jobs: options.Jobs = None,
    quiet: options.Quiet = False,
) -> None:
    """Describe stars in full: class, period, epoch, range in each band, and the reasons."""
    from starsieve.cli import console

    console.start(jobs, quiet)

    from starsieve.cli.flags import with_flags
    from starsieve.cli.picking import whole_input
    from starsieve.curves import iter_curves
    from starsieve.description import describe
    from starsieve.model import load_model
    from starsieve.tables import read_metadata

    classifier, known = load_model(model), read_metadata(metadata) if metadata else None

    def batches(within: float | None) -> Iterable[LightCurves]:
        return iter_curves(inputs, band, columns, within, one_star, reference_mag)

    curves, missing = _read(batches, ids or [], 0 if one_star else match)
    whole = whole_input(lambda: batches(match or None)) if ids else curves
    learned = classifier.field_of(whole, field, period, known)
    stars = describe(
        curves,
        classifier,
        period=period,
        metadata=known,
        classes=classes,
        shares=shares,
        crossmatch=crossmatch,
        radius=radius,
        curve_only=curve_only,
        field=learned or False,
    )
    for star in stars:
        star.status, star.reasons = with_flags(star.status), list(map(with_flags, star.reasons))
    if report:
        from starsieve.report import description_report

        description_report(stars, learned.apply(curves) if learned else curves, report)
        console.log.info("Wrote %s.", report)
    if as_json:
        print(json.dumps([star.to_dict() for star in stars], indent=2, allow_nan=False))
    else:
        _print_cards(stars)
    if not (one_star or ids) and _may_be_one_star(curves):
        console.log.info(
            "Each file that gives no position, or another one, got a card of its own. "
            "If they are all of one star, add --one-star."
        )
    if missing:
        console.complain(missing)
    if missing or curves.unread.any():
        raise Exit(1)


def _read(
    batches: Callable[[float | None], Iterable[LightCurves]], ids: list[str], match: float | None
) -> tuple[LightCurves, str | None]:
    """The stars asked for, and a message if some are not there."""
    from starsieve.cli.picking import first_stars, named_stars

    if len(set(ids)) > MOST_STARS:
        raise StarsieveError(f"--id names over {MOST_STARS} stars. Describe them in several runs.")
    # Joining reads all the input, so a glance first says whether that is possible and of use.
    logging.disable()
    try:
        glance, has_more = first_stars(batches(None), MOST_IDS)
    finally:
        logging.disable(logging.NOTSET)
    if match is None and len(glance) > 1 and not all(map(math.isnan, glance.ra)):
        match = SAME_STAR
    if ids:
        return named_stars(batches(match or None), ids)
    curves, has_more = (
        (glance, True) if has_more else first_stars(batches(match or None), MOST_STARS)
    )
    if has_more:
        raise StarsieveError(
            f"The input holds over {MOST_STARS} stars, too many to describe. Pick some with --id "
            f"(ids here look like {some_of(curves.ids[:3])}), or find those of interest with "
            "`starsieve classify --report`."
        )
    return curves, None


def _may_be_one_star(curves: LightCurves) -> bool:
    """Whether a few files gave a few stars, none of them known to lie far from another."""
    places = [(ra, dec) for ra, dec in zip(curves.ra, curves.dec, strict=True) if ra == ra]
    is_near = all(math.dist(place, places[0]) < NEARBY for place in places)
    return is_near and len(set(curves.files)) > 1 and len(curves) <= MOST_DOWNLOADS


def _print_cards(stars: list[Description]) -> None:
    from rich.table import Table
    from rich.text import Text

    from starsieve.cli.console import stdout
    from starsieve.description.card import lines

    def plain(words: str, style: str = "") -> Text:
        return Text("".join(filter(str.isprintable, words)), style)

    if not stdout.is_terminal:  # a line that is wrapped cannot be found with grep
        stdout.width = 10_000
    for place, star in enumerate(stars):
        card = Table.grid(padding=(0, 2))
        card.add_column(style="cyan", min_width=14, no_wrap=True)
        card.add_column(overflow="fold")
        reasons = [("" if at else "Why", reason) for at, reason in enumerate(star.reasons)]
        for label, words in [*lines(star), *reasons]:
            card.add_row(f"  {label}", plain(words))
        with stdout.capture() as drawn:
            stdout.print(plain(star.id, "bold"), card)
        print("\n" * bool(place) + "\n".join(map(str.rstrip, drawn.get().splitlines())))
