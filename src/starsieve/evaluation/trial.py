"""One fold of a comparison: rank the columns once, then try each cut-off and classifier."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone

from starsieve.arrays import Array, Integers
from starsieve.classifiers import Classifier
from starsieve.ensembles import Cautious
from starsieve.errors import StarsieveError
from starsieve.evaluation.methods import Cut, Method
from starsieve.evaluation.metrics import NO_CLASS
from starsieve.selection import Selector, cut_ranking
from starsieve.selection.cut import count_to_keep
from starsieve.tables import Table


@dataclass(frozen=True)
class Outcome:
    """A method's classes for the test rows of one fold."""

    predicted: Integers
    columns_kept: int
    seconds: float


@dataclass(frozen=True)
class Trial:
    """The methods that share `selector`, on one fold. The labels of `table` are class codes."""

    table: Table
    groups: Array
    train: Integers
    test: Integers
    selector: Selector | None
    methods: Mapping[str, Method]
    classifiers: Mapping[str, Classifier]

    def run(self) -> dict[str, Outcome | str]:
        """By method, its outcome or why it failed. No failure may end the comparison."""
        train, test = self.table.take_rows(self.train), self.table.take_rows(self.test)
        start = time.thread_time()
        try:
            kept = self._cut_ranking(train)
        except Exception as error:
            return dict.fromkeys(self.methods, _cause(error))
        ranking_seconds = time.thread_time() - start

        def attempt(classifier: str, columns: Integers | None) -> Outcome | str:
            start = time.thread_time()
            seen = [
                rows if columns is None else rows.take_columns(columns) for rows in (train, test)
            ]
            try:
                predicted = self._predict(classifier, *seen)
            except Exception as error:
                return _cause(error)
            seconds = ranking_seconds + time.thread_time() - start
            return Outcome(predicted, seen[0].X.shape[1], seconds)

        outcomes: dict[str, Outcome | str] = {}
        by_size: dict[tuple[str, int | None], Outcome | str] = {}  # cut-offs often agree
        for name, method in self.methods.items():
            columns = kept[method.cut] if method.cut else None
            key = method.classifier, None if columns is None else len(columns)
            if key not in by_size:
                by_size[key] = attempt(method.classifier, columns)
            outcomes[name] = by_size[key]
        return outcomes

    def _cut_ranking(self, train: Table) -> dict[Cut, Integers]:
        """The columns that each cut-off keeps."""
        if self.selector is None:
            return {}
        cuts = {method.cut for method in self.methods.values() if method.cut}
        width = train.X.shape[1]
        depth = max(
            (min(count_to_keep(cut.keep, width), width) for cut in cuts if cut.keep), default=0
        )

        def rank(**reach: Any) -> Selector:
            selector = clone(self.selector).set_params(categorical_features=train.nominal, **reach)
            return selector.fit(train.X, train.y)

        by_mass = rank(mass=1.0) if any(cut.mass for cut in cuts) else None
        # A ranking for mass may stop at the first score of zero, short of what --keep asks for.
        by_count = by_mass if by_mass and len(by_mass.ranking_) >= depth else rank(k=depth)
        kept = {}
        for cut in cuts:
            fitted = by_mass if by_mass and cut.mass else by_count
            kept[cut] = fitted.ranking_[
                : cut_ranking(fitted.ranking_scores_, width, cut.keep, cut.mass)
            ]
        return kept

    def _predict(self, name: str, train: Table, test: Table) -> Integers:
        classifier = clone(self.classifiers[name]).set_params(categorical_features=train.nominal)
        classifier.fit(train.X, train.y, self.groups[self.train], train.weights)
        if isinstance(classifier, Cautious):
            return np.ma.filled(classifier.predict_or_abstain(test.X), NO_CLASS)
        return classifier.predict(test.X)


def _cause(error: Exception) -> str:
    return str(error) if isinstance(error, StarsieveError) else f"{type(error).__name__}: {error}"
