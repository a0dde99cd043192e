"""Ways to split rows that keep classes in proportion and groups whole."""

from typing import TypeAlias

import numpy as np

from starsieve.arrays import Array, Integers, Mask
from starsieve.errors import StarsieveError

Fold: TypeAlias = tuple[Integers, Integers]


def folds(y: Array, n_folds: int, groups: Array | None = None, seed: int = 0) -> list[Fold]:
    """Return the (train, test) rows of each fold. Every row is tested once.

    Each class's groups are shuffled and dealt out like cards, so a class smaller than `n_folds` is
    simply absent from some test sets. There are never more folds than groups.

    Parameters
    ----------
    y : array
        The classes.
    n_folds : int
    groups : array, optional
        Rows that share one stay in one fold.
    seed : int

    Returns
    -------
    list of tuple
        Positions of rows, as (train, test).

    Examples
    --------
    >>> [test.tolist() for _, test in folds(np.array(list("aabb")), 2, groups=[0, 1, 1, 0])]
    [[0, 3], [1, 2]]
    """
    if n_folds < 2:
        raise StarsieveError(f"Cross-validation needs at least 2 folds, not {n_folds}.")
    classes = _codes(y)
    units = np.arange(len(classes)) if groups is None else _codes(groups)
    n_units = int(units.max(initial=-1)) + 1
    if n_units < 2:
        what = "rows" if groups is None else "groups"
        raise StarsieveError(f"Cross-validation needs at least 2 {what}, and there is {n_units}.")
    n_folds = min(n_folds, n_units)

    shuffled = np.random.default_rng(seed).permutation(n_units)
    dealt = shuffled[np.argsort(rarest_class(classes, units)[shuffled], kind="stable")]
    fold_of_unit = np.empty(n_units, np.int64)
    fold_of_unit[dealt] = np.arange(n_units) % n_folds
    fold_of_row = fold_of_unit[units]
    return [
        (np.flatnonzero(fold_of_row != fold), np.flatnonzero(fold_of_row == fold))
        for fold in range(n_folds)
    ]


def subsample_by_class(
    y: Array, most: int, seed: int = 0, preferred: Mask | None = None
) -> Integers:
    """Pick at most `most` rows, thinning only the largest classes, and `preferred` rows last.

    Parameters
    ----------
    y : array
        The classes.
    most, seed : int
    preferred : ndarray of bool, optional

    Returns
    -------
    ndarray
        Positions of rows, ascending.

    Examples
    --------
    >>> y = np.array(list("aaaaaabb"))
    >>> "".join(y[subsample_by_class(y, 4)])
    'aabb'
    """
    if len(y) <= most:
        return np.arange(len(y))
    classes = _codes(y)
    luck = np.random.default_rng(seed).random(len(y))
    if preferred is not None:
        luck -= preferred
    order = np.lexsort((luck, classes))
    counts = np.bincount(classes)
    place_in_class = np.arange(len(y)) - np.repeat(np.cumsum(counts) - counts, counts)
    return np.sort(order[np.argsort(place_in_class, kind="stable")[:most]])


def _codes(values: Array) -> Integers:
    return np.unique(np.asarray(values), return_inverse=True)[1]


def rarest_class(classes: Integers, units: Integers) -> Integers:
    """Stratify a mixed group by its rarest class, the one that a fold could most easily lack."""
    rarity = np.argsort(np.argsort(np.bincount(classes), kind="stable"))
    rarest = np.full(units.max() + 1, len(rarity))
    np.minimum.at(rarest, units, rarity[classes])
    return rarest
