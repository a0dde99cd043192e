"""How each feature is spread within each class, as lengths for a page to draw."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from starsieve.arrays import Floats, Mask
from starsieve.classifiers.moments import class_moments
from starsieve.predictors.rows import dense
from starsieve.tables import Table
from starsieve.tuning import subsample_by_class

MOST_FEATURES = 120
MOST_OF_A_WIDE_TABLE = 24
MOST_ROWS = 20_000
MOST_LEVELS = 12
QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)


@dataclass(frozen=True)
class Distribution:
    """`by_class` holds the `QUANTILES`, placed from 0 at `low` to 1 at `high`.

    For a nominal feature it holds the share of each of `levels`.
    """

    name: str
    by_class: Mapping[str, Floats]
    low: float = np.nan
    high: float = np.nan
    levels: list[str] = field(default_factory=list)


def distributions(
    table: Table, classes: Sequence[str], importances: dict[str, float]
) -> list[Distribution]:
    """The most important features first."""
    table = _sample(table)
    order = np.argsort([-importances.get(name, 0) for name in table.feature_names], kind="stable")
    shown = table.take_columns(
        order if len(order) <= MOST_FEATURES else order[:MOST_OF_A_WIDE_TABLE]
    )
    members = {name: np.asarray(table.y) == name for name in classes}
    result = []
    for at, (name, cells) in enumerate(zip(shown.feature_names, dense(shown.X).T, strict=True)):
        values = _by_class(cells, members)
        if values and at in shown.nominal:
            result.append(_nominal(name, values, shown.nominal[at]))
        elif values:
            result.append(_numeric(name, values))
    return result


def separation(table: Table) -> dict[str, float]:
    """The share of each feature's variance that lies between the classes."""
    table = _sample(table)
    names, codes = np.unique(np.asarray(table.y), return_inverse=True)
    rows, means, variances = class_moments(table.X, codes, len(names), np.ones(len(codes)))
    weights = rows / np.maximum(rows.sum(axis=0), 1)
    centre = (weights * means).sum(axis=0)
    between = (weights * (means - centre) ** 2).sum(axis=0)
    shares = between / np.maximum(between + (weights * variances).sum(axis=0), 1e-300)
    shares *= rows.sum(axis=0) / len(codes)  # a missing cell tells nothing
    shares[between <= (1e-12 * centre) ** 2] = 0  # rounding, in a constant column
    return dict(zip(table.feature_names, shares.tolist(), strict=True))


def _sample(table: Table) -> Table:
    return table.take_rows(subsample_by_class(np.asarray(table.y), MOST_ROWS))


def _by_class(cells: Floats, members: dict[str, Mask]) -> dict[str, Floats]:
    present = {name: cells[rows & np.isfinite(cells)] for name, rows in members.items()}
    return {name: values for name, values in present.items() if len(values)}


def _numeric(name: str, values: dict[str, Floats]) -> Distribution:
    quantiles = np.array([np.quantile(cells, QUANTILES) for cells in values.values()])
    low, high = quantiles.min(), quantiles.max()
    placed = (quantiles - low) / (high - low or 1)
    return Distribution(name, dict(zip(values, placed, strict=True)), low, high)


def _nominal(name: str, values: dict[str, Floats], levels: list[str]) -> Distribution:
    if len(levels) > MOST_LEVELS:
        levels = [*levels[: MOST_LEVELS - 1], "others"]
    shares = {
        label: np.bincount(cells.astype(int).clip(0, len(levels) - 1), minlength=len(levels))
        / len(cells)
        for label, cells in values.items()
    }
    return Distribution(name, shares, levels=levels)
