"""The page of `classify --report`."""

import os

import polars as pl

from starsieve import period as period_search
from starsieve.curves import LightCurves
from starsieve.errors import StarsieveError
from starsieve.report import style
from starsieve.report.page import write_page
from starsieve.report.tally import Tally
from starsieve.report.thumbnails import pick, thumbnails

# Periods are sought mostly for doubtful stars, so the diagram would lack the typical ones.
MOST_EXTRA_SEARCHES = 300


class ClassifyReport:
    """Add each batch of results, then write the page with the curves of `wanted_ids()`."""

    def __init__(self) -> None:
        self._tally = Tally()

    def add(self, results: pl.DataFrame) -> None:
        self._tally.add(results)

    def wanted_ids(self) -> list[str]:
        """The stars whose light curves the page needs: a few hundred at most."""
        if not self._tally.n_stars:
            return []
        return list(dict.fromkeys([*self._exhibits()["id"], *self._unsearched()["id"]]))

    def write(self, path: str | os.PathLike[str], curves: LightCurves | None = None) -> None:
        tally = self._tally
        if not tally.n_stars:
            raise StarsieveError(f"{path}: there are no results to report.")
        exhibits = self._exhibits()
        periods = dict(exhibits.drop_nulls("period").select("id", "period").rows())
        searched = self._search(curves)
        points = pl.concat([tally.periodic, searched], how="diagonal_relaxed")
        points = points.filter(pl.col("period") > 0, pl.col("amplitude") > 0)
        colours = style.colours(tally.classes)
        table = tally.sample.sort("id")
        write_page(
            "classify.html",
            path,
            tally=tally,
            noun="stars" if table["n_points"].count() else "rows",
            colours=colours,
            diagram=_period_amplitude(points, colours) if len(points) else None,
            n_plotted=len(points),
            n_searched=len(searched),
            sampled=len(tally.periodic) + len(self._unsearched()) < tally.classes.total(),
            thumbnails=thumbnails(curves, exhibits["id"].to_list(), periods),
            table=table.select(column for column in table if column.count()),
        )

    def _exhibits(self) -> pl.DataFrame:
        return pl.concat([self._tally.surest, self._tally.doubtful, self._tally.novel])

    def _unsearched(self) -> pl.DataFrame:
        lacking = pl.col("class").is_not_null() & pl.col("period").is_null()
        return self._tally.sample.filter(lacking).head(MOST_EXTRA_SEARCHES)

    def _search(self, curves: LightCurves | None) -> pl.DataFrame:
        """Class, period and amplitude of some stars that were classified without a period."""
        stars = self._unsearched().select("id", "class")
        if curves is None or not len(stars):
            return stars.clear()
        found = period_search.find_periods(pick(curves, stars["id"].to_list())).to_frame()
        found = found.select("id", "period", "amplitude").fill_nan(None).drop_nulls()
        return stars.join(found.unique("id", keep="first"), on="id", maintain_order="left")


def _period_amplitude(points: pl.DataFrame, colours: dict[str, str]) -> str:
    with style.drawing(7, 3.5) as figure:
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
        return style.embedded(figure)
