"""Do methods differ over several data sets? The rank tests that Demšar (2006) recommends."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import factorial, prod, sqrt
from typing import Any

import numpy as np
from scipy import stats

from starsieve.arrays import Floats
from starsieve.errors import StarsieveError, some_of
from starsieve.evaluation.metrics import plain

ALPHA = 0.05
ENOUGH_DATA_SETS = 5


@dataclass(frozen=True)
class AgainstControl:
    """One method against the control. `z` is positive where the method ranks better."""

    method: str
    z: float
    p_value: float
    adjusted_p_value: float

    @property
    def significant(self) -> bool:
        return self.adjusted_p_value < ALPHA

    @property
    def verdict(self) -> str:
        if not self.significant:
            return "undecided"
        return "better" if self.z > 0 else "worse"


@dataclass(frozen=True, eq=False)
class RankTest:
    """Tests of whether methods differ, by their ranks on several data sets (Demšar 2006).

    Parameters
    ----------
    methods : sequence of str
    scores : array
        Data sets by methods. A higher score is better.

    Examples
    --------
    >>> RankTest(["a", "b"], [[0.9, 0.8], [0.7, 0.6], [0.8, 0.9]]).mean_ranks.round(2).tolist()
    [1.33, 1.67]
    """

    methods: Sequence[str]
    scores: Floats

    def __post_init__(self) -> None:
        shape = np.shape(self.scores)
        if len(shape) != 2 or shape[0] < 1 or shape[1] != len(self.methods) or shape[1] < 2:
            raise StarsieveError(
                "A rank test needs a row of scores for each data set, and a column for each of "
                f"two or more methods. It got shape {shape} for {len(self.methods)} methods."
            )
        if not np.isfinite(self.scores).all():
            raise StarsieveError("A rank test needs every score. Leave out incomplete data sets.")

    @property
    def n_data_sets(self) -> int:
        return len(self.scores)

    @property
    def caution(self) -> str | None:
        """Why the tests should not be believed, if so."""
        if self.n_data_sets >= ENOUGH_DATA_SETS:
            return None
        few = "One data set is" if self.n_data_sets == 1 else f"{self.n_data_sets} data sets are"
        return (
            f"{few} too few for Friedman's test to mean anything. "
            f"Give at least {ENOUGH_DATA_SETS}, and better 10."
        )

    @cached_property
    def ranks(self) -> Floats:
        """1 is the best on a data set; ties share their mean rank."""
        # Equal shares summed in another order differ in the last bit, and must still tie.
        return stats.rankdata(-np.round(self.scores, 12), axis=1)

    @property
    def mean_ranks(self) -> Floats:
        return self.ranks.mean(axis=0)

    @property
    def friedman(self) -> tuple[float, float]:
        """Friedman's χ², corrected for ties, and its p-value."""
        n, k = self.ranks.shape
        statistic = n * (k - 1) * self._concordance
        return statistic, float(stats.chi2.sf(statistic, k - 1))

    @property
    def iman_davenport(self) -> tuple[float, float]:
        """Iman and Davenport's F, a less conservative form of Friedman's χ², and its p-value."""
        n, k = self.ranks.shape
        if n == 1:
            return np.nan, np.nan
        if self._concordance == 1:  # F is infinite, but the chance of full agreement is known
            ties = np.unique(self.ranks[0], return_counts=True)[1]
            return np.inf, (prod(map(factorial, ties)) / factorial(k)) ** (n - 1)
        statistic = (n - 1) * self._concordance / (1 - self._concordance)
        return statistic, float(stats.f.sf(statistic, k - 1, (k - 1) * (n - 1)))

    @cached_property
    def critical_difference(self) -> float:
        """Nemenyi's test: mean ranks further apart than this differ at the 5% level."""
        quantile = stats.studentized_range.ppf(1 - ALPHA, len(self.methods), np.inf)
        return float(quantile / sqrt(2) * self._standard_error)

    @property
    def different_pairs(self) -> list[tuple[str, str]]:
        """The (better, worse) pairs that Nemenyi's test tells apart."""
        ranks, order = self.mean_ranks, np.argsort(self.mean_ranks, kind="stable")
        return [
            (self.methods[better], self.methods[worse])
            for better in order
            for worse in order
            if ranks[worse] - ranks[better] > self.critical_difference
        ]

    def holm(self, control: str) -> list[AgainstControl]:
        """Holm's step-down test of every other method against `control`, strongest first."""
        if control not in self.methods:
            raise StarsieveError(f"The control {control} is none of {some_of(self.methods)}.")
        ranks = dict(zip(self.methods, self.mean_ranks, strict=True))
        reference = ranks.pop(control)
        others = sorted(ranks, key=lambda method: -abs(ranks[method] - reference))
        z = np.array([reference - ranks[method] for method in others]) / self._standard_error
        p_values = 2 * stats.norm.sf(np.abs(z))
        adjusted = np.maximum.accumulate(p_values * np.arange(len(others), 0, -1)).clip(max=1)
        columns = (others, z.tolist(), p_values.tolist(), adjusted.tolist())
        return [AgainstControl(*row) for row in zip(*columns, strict=True)]

    def to_json(self, control: str | None = None) -> dict[str, Any]:
        def test(result: tuple[float, float]) -> dict[str, Any]:
            return dict(zip(("statistic", "p_value"), plain(result), strict=True))

        against = self.holm(control) if control else []
        return {
            "mean_ranks": dict(zip(self.methods, self.mean_ranks.tolist(), strict=True)),
            "friedman": test(self.friedman),
            "iman_davenport": test(self.iman_davenport),
            "nemenyi": {
                "critical_difference": self.critical_difference,
                "different_pairs": self.different_pairs,
            },
            "holm": [{**vars(row), "significant": row.significant} for row in against],
        }

    @property
    def _concordance(self) -> float:
        """Kendall's W: the share of the ranks' variance that lies between methods."""
        centred = self.ranks - (len(self.methods) + 1) / 2
        total = self.n_data_sets * (centred**2).sum()
        return float((centred.sum(axis=0) ** 2).sum() / total) if total else 0.0

    @property
    def _standard_error(self) -> float:
        """That of the difference of two mean ranks, if no method is better."""
        n, k = self.ranks.shape
        return sqrt(k * (k + 1) / (6 * n))
