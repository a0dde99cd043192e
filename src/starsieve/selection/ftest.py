"""Selection by a test of each column, with a false discovery rate."""

from functools import partial
from typing import Any

import numpy as np

from starsieve.errors import StarsieveError
from starsieve.selection.base import Selector
from starsieve.selection.cut import DEFAULT_KEEP, Amount
from starsieve.selection.examples import Examples
from starsieve.selection.ranking import Ranking
from starsieve.selection.statistics import ColumnTests, run_column_tests
from starsieve.selection.ties import by_precedence


class FTest(Selector):
    """Rank by limma's moderated t test or, with more classes, F test (Smyth 2004).

    The score is -log10 p. With `groups`, a patient's rows of one class are averaged, and patients
    that span classes are pairs. Nominal columns get Pearson's chi-square test. Covariates are
    terms of each column's linear model, and `library_sizes` give its cells voom's weights.

    Parameters
    ----------
    k, mass, categorical_features
        See `Selector`.
    fdr : float, optional
        In place of `k`, keep every discovery at this false discovery rate. There may be none.
    trend : bool
        Let the expected variance depend on a column's mean, as it does for logged counts.
    outcome : {"auto", "classes", "numbers"}
        What `y` holds. With "auto", numbers are a measurement if they have fractions, or are more
        than five that do not count up from 0 or 1. The effect is then a slope.
    moderated : bool
        False gives the plain test, for columns that have each been scaled to variance 1.

    Attributes
    ----------
    tests_ : ColumnTests
        Every column's `effects`, `highest_in`, `p_values` and `q_values`.

    Examples
    --------
    >>> X, y = np.random.default_rng(0).normal(size=(40, 500)), np.arange(40) % 2
    >>> FTest(fdr=0.01).fit(X, y).order_.tolist()
    []
    >>> X[y == 1, 7] += 3
    >>> FTest(fdr=0.01).fit(X, y).order_.tolist()
    [7]
    """

    fits_covariates = True

    def __init__(
        self,
        k: Amount | None = DEFAULT_KEEP,
        *,
        mass: Amount | None = None,
        fdr: float | None = None,
        trend: bool = False,
        categorical_features: Any = None,
        outcome: str = "auto",
        moderated: bool = True,
    ) -> None:
        self.k = k
        self.mass = mass
        self.fdr = fdr
        self.trend = trend
        self.categorical_features = categorical_features
        self.outcome = outcome
        self.moderated = moderated

    def test(self, X: Any, y: Any, groups: Any = None, **more: Any) -> ColumnTests:
        """Test every column without ranking them. The arguments are those of `fit`."""
        return self._test(self.examples(X, y, groups, **more))

    def _test(self, examples: Examples) -> ColumnTests:
        settings = (self._choice(name, (True, False)) for name in ("trend", "moderated"))
        return run_column_tests(examples, *settings)

    def _wanted(self) -> Amount | None:
        return self.k if self.fdr is None else None

    def _rank(self, examples: Examples, depth: int | None) -> Ranking:
        fdr = None if self.fdr is None else self._number("fdr", 0, 1, above=True)
        tests = self.tests_ = self._test(examples)
        untested = np.isnan(tests.log_p)
        if untested.all() and tests.n_units <= examples.n_classes:
            raise StarsieveError(
                f"A test needs replicates, and there are {tests.n_units} rows or groups "
                f"in {examples.n_classes} classes. Add samples, or check `groups=`."
            )
        scores = np.where(
            untested, 0, np.abs(np.maximum(tests.log_p, tests.least_log_p)) / np.log(10)
        )
        ranking = Ranking.by_score(scores, partial(by_precedence, examples))
        n_found = None if fdr is None else int(np.count_nonzero(tests.q_values <= fdr))
        return ranking._replace(n_found=n_found)
