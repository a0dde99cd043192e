"""How differently the members of an ensemble err (Kuncheva 2004)."""

from dataclasses import dataclass

import numpy as np

from starsieve.arrays import Mask
from starsieve.errors import StarsieveError


@dataclass(frozen=True)
class Diversity:
    """Three measures from 0 to 1. The first two are means over all pairs of members.

    Attributes
    ----------
    disagreement
        The share of rows on which just one of the two is right. High is diverse.
    double_fault
        The share of rows on which both are wrong. Low is diverse.
    entropy
        0 where all are right or all are wrong, 1 where they split evenly.
    """

    disagreement: float
    double_fault: float
    entropy: float


def diversity(correct: Mask) -> Diversity:
    """Measure how differently the members of an ensemble err.

    Parameters
    ----------
    correct : array of bool
        Members by rows; true where the member is right.

    Returns
    -------
    Diversity

    Examples
    --------
    >>> diversity([[True, True, False, False], [True, False, True, False]]).disagreement
    0.5
    """
    correct = np.asarray(correct, dtype=bool)
    if correct.ndim != 2 or len(correct) < 2:
        raise StarsieveError("Diversity needs the results of two or more members on the same rows.")
    n_members = len(correct)
    right = correct.sum(axis=0)
    wrong = n_members - right
    ordered_pairs = n_members * (n_members - 1)
    return Diversity(
        disagreement=float(np.mean(2 * right * wrong) / ordered_pairs),
        double_fault=float(np.mean(wrong * (wrong - 1)) / ordered_pairs),
        entropy=float(np.mean(np.minimum(right, wrong)) / (n_members // 2)),
    )
