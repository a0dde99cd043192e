"""Named sets of features, and their extraction."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from starsieve.arrays import Floats
from starsieve.curves import LightCurves
from starsieve.errors import StarsieveError, some_of
from starsieve.features import period_free, periodic
from starsieve.features.period_free import FAST, ROBUST
from starsieve.features.periodic import PERIODIC
from starsieve.tables import Table

if TYPE_CHECKING:
    import polars as pl

SETS = {"robust": ROBUST, "fast": FAST, "full": (*FAST, *PERIODIC)}

# These change with the zero point, or with the distance through the size of the errors.
DISTANCE_DEPENDENT = ("median", "leavitt_offset", "scatter_over_error", "excess_scatter")


def names_in(features: str | Sequence[str]) -> list[str]:
    """The feature names that a set's name, or a list of sets and features, stands for."""
    asked = (
        [name.strip() for name in features.split(",")] if isinstance(features, str) else features
    )
    names = [name for item in asked for name in SETS.get(item, (item,))]
    if unknown := [name for name in names if name not in SETS["full"]]:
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
    """A row of features for every star, all NaN where its status is not "ok".

    Only the groups that hold a wanted feature are computed. Where `periods` is not NaN it is used
    in place of the search.
    """
    names = names_in(features)
    groups: list[Floats] = [np.empty((len(curves), 0))]
    computed: list[str] = []
    if wanted := set(names).intersection(FAST):
        robust_only = wanted.issubset(ROBUST)
        groups.append(period_free.compute(curves, robust_only, n_jobs))
        computed += ROBUST if robust_only else FAST
    if not set(names).isdisjoint(PERIODIC):
        groups.append(periodic.compute(curves, periods, n_jobs))
        computed += PERIODIC
    X = np.hstack(groups)
    if names != computed:
        X = X.take([computed.index(name) for name in names], axis=1)
    return Table(X, names, list(curves.ids))


def extract_frame(
    curves: LightCurves,
    features: str | Sequence[str] = "fast",
    n_jobs: int | None = None,
    periods: Floats | None = None,
) -> "pl.DataFrame":
    """`extract` as a Polars frame: id, n_points, then the features."""
    import polars as pl

    table = extract(curves, features, n_jobs, periods)
    columns = zip(table.feature_names, table.X.T, strict=True)
    return pl.DataFrame(
        [
            pl.Series("id", table.ids, pl.String),
            pl.Series("n_points", curves.n_points, pl.Int64),
            *(pl.Series(name, column, nan_to_null=True) for name, column in columns),
        ]
    )
