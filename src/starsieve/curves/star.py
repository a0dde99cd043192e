"""One star of a batch, to look at in a notebook."""

import base64
import html
import io
from dataclasses import dataclass
from typing import Any

import polars as pl

from starsieve.errors import StarsieveError


@dataclass(frozen=True, eq=False, repr=False)
class Star:
    """What `curves[0]` and `curves["id"]` give.

    Attributes
    ----------
    id, status : str
    ra, dec : float
        In degrees, NaN if unknown.

    Examples
    --------
    >>> from starsieve import LightCurves
    >>> star = LightCurves.from_arrays([([0.0, 1.5, 2.25], [15.0, 15.2, 15.1])], ["a"])["a"]
    >>> star.fold(2.0)["phase"].to_list()
    [0.0, 0.125, 0.75]
    """

    id: str
    status: str
    ra: float
    dec: float
    _points: pl.DataFrame

    def __repr__(self) -> str:
        sizes = self._points.group_by("band", maintain_order=True).len().rows()
        bands = ", ".join(f"{size:,} in {band}" if band else f"{size:,}" for band, size in sizes)
        return f"<Star {self.id}: {self.status}; points: {bands or 0}>"

    def _repr_html_(self) -> str:
        from matplotlib.figure import Figure

        figure, image = Figure(figsize=(7, 3), layout="constrained"), io.BytesIO()
        self.plot(ax=figure.subplots())
        figure.savefig(image, format="png")
        picture = "data:image/png;base64," + base64.b64encode(image.getvalue()).decode()
        return f'<p>{html.escape(repr(self)[1:-1])}</p><img alt="light curve" src="{picture}">'

    def to_frame(self) -> pl.DataFrame:
        """All points, the main band first, as `time` in days, `mag`, `mag_err` and `band`."""
        return self._points.clone()

    def fold(self, period: float, epoch: float = 0.0) -> pl.DataFrame:
        """Fold the curve.

        Parameters
        ----------
        period, epoch : float
            The period in days, and the time of phase 0.

        Returns
        -------
        polars.DataFrame
            `to_frame()` with a column `phase` from 0 to 1, by which it is sorted.
        """
        if not 0 < period < float("inf"):
            raise StarsieveError(f"`period=` must be a number of days above 0, not {period}.")
        return self._points.with_columns(phase=(pl.col("time") - epoch) / period % 1).sort("phase")

    def plot(self, period: float | None = None, epoch: float = 0.0, ax: Any = None) -> Any:
        """Draw all bands against time or, given a `period` in days, against phase.

        Returns the Matplotlib axes: `ax`, or else those of a new figure.
        """
        if ax is None:
            from matplotlib import pyplot

            ax = pyplot.subplots(layout="constrained")[1]
        points = self._points if period is None else self.fold(period, epoch)
        for band in self._points["band"].unique(maintain_order=True):
            own = points.filter(band=band)["time" if period is None else "phase", "mag", "mag_err"]
            ax.errorbar(*own.to_numpy().T, fmt=".", lw=0.5, label=band.replace("$", r"\$"))
        ax.set_xlabel("time (d)" if period is None else f"phase at {period:.7g} d")
        ax.set_ylabel("magnitude")
        ax.set_title(self.id, parse_math=False)
        ax.yaxis.set_inverted(True)
        if (points["band"] != "").any():
            ax.legend()
        return ax
