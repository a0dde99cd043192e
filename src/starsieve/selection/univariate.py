"""Scores of each column alone. Missing cells are shared among the bins, as in Weka."""

from abc import abstractmethod

import numpy as np

from starsieve.arrays import Floats
from starsieve.information import Counter, without_noise
from starsieve.selection.counted import CountingSelector
from starsieve.selection.ranking import Precedence, Ranking


class _Univariate(CountingSelector):
    def _rank_counted(self, counter: Counter, precedence: Precedence, depth: int | None) -> Ranking:
        h_x, h_xy = counter.entropies_sharing_missing()
        gain = without_noise(h_x + counter.h_y - h_xy)
        return Ranking.by_score(self._score(gain, h_x, counter.h_y), precedence)

    @abstractmethod
    def _score(self, gain: Floats, h_x: Floats, h_y: float) -> Floats: ...


class InfoGain(_Univariate):
    """Information gain, I(X;Y).

    Parameters
    ----------
    k, mass, categorical_features, discretizer, n_bins, n_jobs
        See `Selector` and `CountingSelector`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> InfoGain(k=2).fit(X, y).order_.tolist()
    [2, 3]
    """

    def _score(self, gain: Floats, h_x: Floats, h_y: float) -> Floats:
        return gain


class GainRatio(_Univariate):
    """Quinlan's gain ratio, I(X;Y) / H(X), which does not favour columns with many levels.

    Parameters
    ----------
    k, mass, categorical_features, discretizer, n_bins, n_jobs
        See `Selector` and `CountingSelector`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> GainRatio(k=2).fit(X, y).order_.tolist()
    [3, 2]
    """

    def _score(self, gain: Floats, h_x: Floats, h_y: float) -> Floats:
        return gain / np.where(h_x > 0, h_x, 1)


class SymmetricalUncertainty(_Univariate):
    """Symmetrical uncertainty, 2 I(X;Y) / (H(X) + H(Y)), from 0 to 1.

    Parameters
    ----------
    k, mass, categorical_features, discretizer, n_bins, n_jobs
        See `Selector` and `CountingSelector`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> SymmetricalUncertainty(k=2).fit(X, y).order_.tolist()
    [3, 2]
    """

    def _score(self, gain: Floats, h_x: Floats, h_y: float) -> Floats:
        return 2 * gain / (h_x + h_y)
