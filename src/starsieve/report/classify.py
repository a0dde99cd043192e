"""The page of `classify --report`."""

import math
import os

import polars as pl

from starsieve import period as period_search
from starsieve.catalogues.known import in_words
from starsieve.curves import LightCurves
from starsieve.description.classes import IN_WORDS, NEVER_PERIODIC, SELDOM_PERIODIC
from starsieve.description.periods import SIGNIFICANT
from starsieve.errors import StarsieveError
from starsieve.model.predictions import NOT_VARIABLE
from starsieve.report import colour_magnitude, style
from starsieve.report.overview import GALLERY, Overview
from starsieve.report.page import write_page
from starsieve.report.thumbnails import pick, thumbnails

# Periods are sought mostly for doubtful stars, so the diagram would lack the typical ones.
MOST_EXTRA_SEARCHES = 300
_EXPECTS_PERIOD = ~pl.col("class").is_in([*NEVER_PERIODIC, *SELDOM_PERIODIC])


class ClassifyReport:
    """Add each batch of results, then write the page with the curves of `wanted_ids()`.

    Attributes
    ----------
    n_stars : int
        How many have been added.
    """

    def __init__(self) -> None:
        self._overview = Overview()

    @property
    def n_stars(self) -> int:
        """How many stars have been added."""
        return self._overview.n_stars

    def add(self, results: pl.DataFrame, evidence: pl.DataFrame | None = None) -> None:
        """Take in what `classify` gave for a batch, and perhaps the same stars' `evidence_of`."""
        self._overview.add(results, evidence)

    def wanted_ids(self) -> list[str]:
        """The stars whose light curves the page needs: a few hundred at most."""
        if not self._overview.n_stars:
            return []
        return list(dict.fromkeys([*self._exhibits()["id"], *self._unsearched()["id"]]))

    def write(self, path: str | os.PathLike[str], curves: LightCurves | None = None) -> None:
        """Write the page. Without `curves` it shows no star."""
        overview = self._overview
        if not overview.n_stars:
            raise StarsieveError(f"{path}: there are no results to report.")
        exhibits = self._exhibits()
        periods = dict(exhibits.drop_nulls("period").select("id", "period").rows())
        irregular = exhibits.filter(~_EXPECTS_PERIOD, pl.col("period").is_null())["id"]
        periods |= dict.fromkeys(irregular, math.nan)
        unsearched, searched = self._unsearched(), self._search(curves)
        points = pl.concat([overview.periodic, searched], how="diagonal_relaxed")
        points = points.filter(pl.col("period") > 0, pl.col("amplitude") > 0)
        colours = style.colours(overview.classes)
        sample = overview.sample.sort("class", -pl.col("probability"), "id", nulls_last=True)
        table = pl.concat([sample, overview.constant], how="diagonal_relaxed")
        write_page(
            "classify.html",
            path,
            overview=overview,
            noun="stars" if table["n_points"].count() else "rows",
            colours=colours,
            in_words=IN_WORDS,
            n_constant=overview.reasons[NOT_VARIABLE],
            surest=self._surest(),
            diagram=period_amplitude(points, colours) if len(points) else None,
            colour_diagram=colour_magnitude.diagram(overview.coloured, colours),
            known=in_words(overview.known) if overview.known else None,
            n_plotted=len(points),
            n_searched=len(searched),
            sampled=len(overview.periodic) < overview.n_periods
            or len(unsearched) == MOST_EXTRA_SEARCHES,
            thumbnails=thumbnails(curves, exhibits["id"].to_list(), periods),
            table=table.select(column for column in table if column.count()),
        )

    def _surest(self) -> pl.DataFrame:
        return self._overview.surest.head(max(GALLERY, len(+self._overview.classes)))

    def _exhibits(self) -> pl.DataFrame:
        return pl.concat([self._surest(), self._overview.doubtful, self._overview.novel])

    def _unsearched(self) -> pl.DataFrame:
        lacking = _EXPECTS_PERIOD & pl.col("period").is_null()
        return self._overview.sample.filter(lacking).head(MOST_EXTRA_SEARCHES)

    def _search(self, curves: LightCurves | None) -> pl.DataFrame:
        """Class, period and amplitude of some stars that were classified without a period."""
        stars = self._unsearched().select("id", "class")
        if curves is None or not len(stars):
            return stars.clear()
        found = period_search.find_periods(pick(curves, stars["id"].to_list())).to_frame()
        found = found.filter(pl.col("false_alarm") < SIGNIFICANT)
        found = found.select("id", "period", "amplitude").fill_nan(None).drop_nulls()
        return stars.join(found.unique("id", keep="first"), on="id", maintain_order="left")


def period_amplitude(points: pl.DataFrame, colours: dict[str, str]) -> str:
    with style.drawing(6.4, 4.4) as figure:
        axes = figure.subplots()
        points = points.reverse()  # rare classes come first in the sample, and go on top
        axes.scatter(
            points["period"],
            points["amplitude"],
            s=20 if len(points) < 1000 else 7,
            c=[colours[name] for name in points["class"]],
            alpha=0.8,
            linewidths=0,
            rasterized=len(points) >= 1000,
        )
        axes.set(xscale="log", yscale="log", xlabel="Period (d)", ylabel="Amplitude (mag)")
        style.plain_log_labels(axes.xaxis)
        style.plain_log_labels(axes.yaxis)
        colour_magnitude.add_legend(figure, points, colours)
        return style.embedded(figure)
