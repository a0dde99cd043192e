"""Named sets of features, and their extraction."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from starsieve.arrays import Floats
from starsieve.curves import LightCurves
from starsieve.errors import StarsieveError, some_of
from starsieve.features.measurements import Measurements
from starsieve.features.registry import FEATURES, NAMES
from starsieve.tables import Table

# These change with the zero point, or with the distance through the size of the errors.
DISTANCE_DEPENDENT = ("median", "leavitt_offset", "scatter_over_error", "excess_scatter")


def _transferable(*groups: str) -> tuple[str, ...]:
    unwanted = ("pooled_median", "pooled_leavitt_offset", "best_period_error")
    return tuple(name for group in groups for name in NAMES[group] if name not in unwanted)


SETS = {
    "robust": NAMES["robust"],
    "fast": NAMES["fast"],
    "full": (*NAMES["fast"], *NAMES["periodic"]),
    "sky-fast": _transferable("pooled", "visits", "events"),
    "sky": _transferable("pooled", "visits", "events", "walk", "spectrum", "search", "folded"),
}


def names_in(features: str | Sequence[str]) -> list[str]:
    """The feature names that a set's name, or a list of sets and features, stands for."""
    asked = (
        [name.strip() for name in features.split(",")] if isinstance(features, str) else features
    )
    names = [name for item in asked for name in SETS.get(item, (item,))]
    if unknown := [name for name in names if name not in FEATURES]:
        raise StarsieveError(
            f"There is no feature set or feature called {some_of(unknown)}. "
            f"The sets are {some_of(SETS)}."
        )
    return list(dict.fromkeys(names))


def extract(
    curves: LightCurves,
    features: str | Sequence[str] = "fast",
    n_jobs: int | None = None,
    periods: Floats | None = None,
) -> Table:
    """Measure every star. Only the groups that hold a wanted feature are computed.

    Parameters
    ----------
    curves : LightCurves
    features : str or sequence of str
        Names of sets in `SETS` and of single features. A string may list them with commas.
    n_jobs : int, optional
        Threads; by default all cores.
    periods : ndarray, optional
        In days, one for each star. Where it is not NaN it is used in place of the search.

    Returns
    -------
    Table
        A row for every star, all NaN where it has too few points.

    Examples
    --------
    >>> curves = LightCurves.from_arrays([(np.arange(11.0), np.arange(11.0) / 10)])
    >>> extract(curves, "median,mad").X.round(2)
    array([[0.5, 0.3]])
    """
    names = names_in(features)
    X = Measurements(curves, periods, n_jobs=n_jobs).columns(names, np.ones(len(curves), bool))
    return Table(X, names, list(curves.ids))


def extract_frame(
    curves: LightCurves,
    features: str | Sequence[str] = "fast",
    n_jobs: int | None = None,
    periods: Floats | None = None,
) -> pl.DataFrame:
    """`extract` as a Polars frame.

    Parameters
    ----------
    curves, features, n_jobs, periods
        As for `extract`.

    Returns
    -------
    polars.DataFrame
        The columns id and n_points, then the features.

    Examples
    --------
    >>> curves = LightCurves.from_arrays([(np.arange(11.0), np.arange(11.0) / 10)])
    >>> extract_frame(curves, "median").columns
    ['id', 'n_points', 'median']
    """
    table = extract(curves, features, n_jobs, periods)
    columns = zip(table.feature_names, table.X.T, strict=True)
    return pl.DataFrame(
        [
            pl.Series("id", table.ids, pl.String),
            pl.Series("n_points", curves.n_points, pl.Int64),
            *(pl.Series(name, column, nan_to_null=True) for name, column in columns),
        ]
    )
