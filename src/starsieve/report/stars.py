"""Stars in a picture: raw curve, folded curve, periodogram and class probabilities."""

import os
from collections.abc import Callable

import polars as pl

from starsieve.arrays import Floats, Mask
from starsieve.curves import LightCurves
from starsieve.description.card import headline
from starsieve.description.measuring import measure
from starsieve.errors import StarsieveError
from starsieve.period import Periods
from starsieve.report import panels, style

MOST_STARS = 40
PANELS = panels.raw, panels.folded, panels.periodogram, panels.classes


def plot_stars(
    curves: LightCurves,
    results: pl.DataFrame,
    path: str | os.PathLike[str],
    periods: Floats | None = None,
) -> None:
    """Draw one star large, or several as a sheet.

    Parameters
    ----------
    curves : LightCurves
        Up to 40 stars.
    results : polars.DataFrame
        What `classify` gave for them. A variable is folded on its period there or, if its class
        may have one, on a significant period that is searched for here.
    path : path
        The suffix picks PNG, PDF, SVG or JPEG.
    periods : ndarray, optional
        Days to fold each star on, whatever its class; NaN for none.

    Examples
    --------
    >>> import numpy as np, starsieve
    >>> time = np.sort(np.random.default_rng(0).uniform(0, 100, 80))
    >>> curves = LightCurves.from_arrays([(time, 15 + np.sin(time))])
    >>> plot_stars(curves, starsieve.classify(curves), "star.png")
    """
    plot_solved(curves, results, path, periods)


def plot_solved(
    curves: LightCurves,
    results: pl.DataFrame,
    path: str | os.PathLike[str],
    periods: Floats | None,
    solution: Callable[[Mask], Periods] | None = None,
) -> None:
    """`plot_stars`, which searches no star again if it has the `solution` behind the results."""
    style.check_image_suffix(path)
    if not 1 <= len(curves) <= MOST_STARS:
        raise StarsieveError(
            f"A sheet holds 1 to {MOST_STARS} stars, not {len(curves):,}. "
            "Make several, or use `classify --report`."
        )
    stars = measure(curves, results, periods, solution=solution)
    alone = len(stars) == 1
    with style.drawing(*((10, 6.4) if alone else (14, 2.35 * len(stars)))) as figure:
        figure.set_layout_engine("constrained", w_pad=0.1, h_pad=0.08, hspace=0)
        if alone:
            rows = figure.subplots(2, 2).reshape(1, 4)
        else:
            rows = figure.subplots(len(stars), 4, width_ratios=[3, 3, 2.6, 1.5])
        for at, (star, row) in enumerate(zip(stars, rows, strict=True)):
            title = f"{style.shorten(star.id, 50)}  ·  {style.shorten(headline(star), 55)}"
            row[0].set_title(title, fontsize=11, fontweight="bold")
            for draw, axes in zip(PANELS, row, strict=True):
                draw(axes, curves.take([at]), star)
        style.save(figure, path)
