"""How much of a ranking to keep: a number of columns, a share of them, or a share of the score."""

import math
from numbers import Integral, Real

import numpy as np

from starsieve.arrays import Floats
from starsieve.errors import StarsieveError

DEFAULT_KEEP = 50

Amount = int | float | str


def cut_ranking(
    ranking_scores: Floats, n_columns: int, keep: Amount | None = None, mass: Amount | None = None
) -> int:
    """How many columns to keep, at least one, of a ranking with these scores. By default 50.

    With `mass`, the scores that are not negative are scaled to sum to one, and the shortest top
    whose sum reaches `mass` is kept.

    Parameters
    ----------
    ranking_scores : ndarray
        The scores, best first.
    n_columns : int
        The width of the table, of which `keep` may be a share.
    keep, mass : int, float or str, optional
        As for `Selector`, but for "auto".

    Returns
    -------
    int

    Examples
    --------
    >>> cut_ranking(np.array([0.5, 0.3, 0.2]), 3, mass="80%")
    2
    """
    if mass is None:
        wanted = count_to_keep(DEFAULT_KEEP if keep is None else keep, n_columns)
        return min(wanted, len(ranking_scores))
    sums = np.cumsum(np.maximum(ranking_scores, 0))
    return int(np.searchsorted(sums, share_of_mass(mass) * sums[-1] * (1 - 1e-12))) + 1


def is_auto(keep: object) -> bool:
    return isinstance(keep, str) and keep.strip().lower() == "auto"


def count_to_keep(keep: Amount, n_columns: int) -> int:
    """A count stands for itself. A share, "10%" or 0.1, is rounded up."""
    if isinstance(keep, str) and keep.strip().isdecimal():
        keep = int(keep)
    if isinstance(keep, Integral) and not isinstance(keep, bool) and int(keep) > 0:
        return int(keep)
    share = _share(keep)
    if share is None:
        raise StarsieveError(
            f"Cannot keep {keep} columns. Give a whole number such as 50, a share such as 10%, "
            "or auto."
        )
    return max(1, math.ceil(share * n_columns - 1e-9))


def share_of_mass(mass: Amount) -> float:
    share = _share(mass)
    if share is None:
        raise StarsieveError(
            f"A mass of {mass} is not above 0% and at most 100%. Write it as 25% or 0.25."
        )
    return share


def _share(amount: object) -> float | None:
    if isinstance(amount, str):
        text = amount.strip().replace(",", ".")
        try:
            amount = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
        except ValueError:
            return None
    is_number = isinstance(amount, Real) and not isinstance(amount, bool)
    return float(amount) if is_number and 0 < float(amount) <= 1 else None  # type: ignore[arg-type]
