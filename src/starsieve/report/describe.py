"""The page of `describe --report`."""

import os
from collections.abc import Sequence

import polars as pl

from starsieve.catalogues.evidence import MEASURED
from starsieve.curves import LightCurves
from starsieve.description import Description
from starsieve.description.card import headline, lines
from starsieve.description.findings import as_measured
from starsieve.errors import StarsieveError
from starsieve.report import colour_magnitude, panels, style
from starsieve.report.page import write_page


def description_report(
    stars: Sequence[Description], curves: LightCurves, path: str | os.PathLike[str]
) -> None:
    """Write a page with a card and a picture for each star.

    Parameters
    ----------
    stars : list of Description
        What `describe` gave for `curves`.
    curves : LightCurves
    path : path

    Examples
    --------
    >>> import numpy as np
    >>> from starsieve.description import describe
    >>> time = np.sort(np.random.default_rng(0).uniform(0, 100, 80))
    >>> curves = LightCurves.from_arrays([(time, 15 + np.sin(time))])
    >>> description_report(describe(curves), curves, "star.html")
    """
    if [star.id for star in stars] != curves.ids:
        raise StarsieveError("`stars=` must describe `curves=`: the same ids, in the same order.")
    cards = [
        (star, headline(star), lines(star), _picture(curves.take([at]), star), _diagram(star))
        for at, star in enumerate(stars)
    ]
    write_page("describe.html", path, cards=cards)


def _diagram(star: Description) -> str | None:
    if not star.evidence:
        return None
    row = pl.DataFrame([star.evidence], dict.fromkeys(MEASURED, pl.Float64))
    return colour_magnitude.diagram(row.with_columns(pl.lit("").alias("class")), {}, (4, 2.8))


def _picture(one: LightCurves, star: Description) -> str | None:
    if not len(one.all_bands.time):
        return None
    one, eclipses = as_measured(one, star), panels.narrow_eclipses(star)
    below = ("ff", "11", "12")[len(eclipses)]
    with style.drawing(12, 6 if eclipses else 5) as figure:
        axes = figure.subplot_mosaic(
            f"rff;p{below}", width_ratios=[2, 1.2, 1.2], height_ratios=[3, 2]
        )
        for name, draw in (("r", panels.raw), ("f", panels.folded), ("p", panels.periodogram)):
            draw(axes[name], one, star)
        for name, phase in zip(below, eclipses, strict=False):
            panels.eclipse(axes[name], one, star, phase)
        return style.embedded(figure, as_pixels=True)
