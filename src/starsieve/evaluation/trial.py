"""One fold of a comparison: rank the columns once, then try each cut-off and classifier."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from starsieve.arrays import Array, Integers
from starsieve.classifiers import Classifier
from starsieve.ensembles import Cautious
from starsieve.errors import StarsieveError
from starsieve.evaluation.folds import Split
from starsieve.evaluation.methods import Cut, Method
from starsieve.evaluation.metrics import NO_CLASS
from starsieve.model import Recipe
from starsieve.model.table_learning import TrainingTable
from starsieve.model.table_preparation import prepared
from starsieve.selection import Selector
from starsieve.selection.cut import count_to_keep, is_auto
from starsieve.tables import Table


@dataclass(frozen=True)
class Outcome:
    """A method's classes for the test rows of one fold."""

    predicted: Integers
    columns_kept: int
    seconds: float


@dataclass(frozen=True)
class Trial:
    """The methods that share `selector`. The labels of `table` are class codes."""

    table: Table
    groups: Array
    selector: Selector | None
    methods: Mapping[str, Method]
    classifiers: Mapping[str, Any]
    recipe: Recipe  # its transform and covariates

    def __call__(self, split: Split) -> dict[str, Outcome | str]:
        """By method, its outcome or why it failed. No failure may end the comparison."""
        train, test = self.table.take_rows(split.train), self.table.take_rows(split.test)
        groups, start = self.groups[split.train], time.thread_time()
        try:
            rows = TrainingTable.of(train, groups, self.recipe)
            test, kept = prepared(test, rows.steps), self._cut_ranking(rows)
        except Exception as error:
            return dict.fromkeys(self.methods, _cause(error))
        ranking_seconds = time.thread_time() - start

        def attempt(classifier: str, columns: Integers | None) -> Outcome | str:
            start = time.thread_time()
            try:
                seen, steps = rows.panel(columns)
                asked = prepared(test if columns is None else test.take_columns(columns), steps)
                predicted = _predict(self.classifiers[classifier], groups, seen, asked)
            except Exception as error:
                return _cause(error)
            seconds = ranking_seconds + time.thread_time() - start
            return Outcome(predicted, seen.X.shape[1], seconds)

        outcomes: dict[str, Outcome | str] = {}
        by_size: dict[tuple[str, int | None], Outcome | str] = {}  # cut-offs often agree
        for name, method in self.methods.items():
            columns = kept[method.cut] if method.cut else None
            key = method.classifier, None if columns is None else len(columns)
            if key not in by_size:
                by_size[key] = attempt(method.classifier, columns)
            outcomes[name] = by_size[key]
        return outcomes

    def _cut_ranking(self, rows: TrainingTable) -> dict[Cut, Integers]:
        """The columns that each cut-off keeps: at least one, since a classifier needs it."""
        if self.selector is None:
            return {}
        cuts = {method.cut for method in self.methods.values() if method.cut}
        width = rows.table.X.shape[1]
        counts = [count_to_keep(c.keep, width) for c in cuts if c.keep and not is_auto(c.keep)]
        depth = min(max(counts, default=0), width)

        def rank(**reach: Any) -> Selector:
            selector = clone(self.selector).set_params(categorical_features=rows.table.nominal)
            return selector.set_params(**reach).fit(rows.table.X, rows.table.y, **rows.arguments)

        by_mass = rank(mass=1.0) if any(cut.mass for cut in cuts) else None
        by_count = rank(k=depth, mass=None) if depth and not _reaches(by_mass, depth) else by_mass
        kept = {}
        for cut in cuts:
            if cut.mass or (cut.keep and not is_auto(cut.keep)):
                fitted = (by_mass if cut.mass else by_count) or rank()
                columns = fitted.cut(cut.keep, cut.mass)
            else:
                fitted = rank(k=cut.keep, mass=None) if cut.keep else rank()
                columns = fitted.order_
            kept[cut] = columns if len(columns) else fitted.ranking_[:1]
        return kept


def _reaches(fitted: Selector | None, depth: int) -> bool:
    """A ranking for a mass may stop short of what a count asks for."""
    return fitted is not None and len(fitted.ranking_) >= depth


def _predict(estimator: Any, groups: Array, train: Table, test: Table) -> Integers:
    """Any scikit-learn classifier will do. It is told as much of the rows as it can take."""
    classifier = clone(estimator)
    if isinstance(classifier, Classifier):
        classifier.set_params(categorical_features=train.nominal)
    offered = {"groups": groups, "sample_weight": train.weights}
    taken = {
        name: values
        for name, values in offered.items()
        if values is not None and has_fit_parameter(classifier, name)
    }
    classifier.fit(train.X, train.y, **taken)
    if isinstance(classifier, Cautious):
        return np.ma.filled(classifier.predict_or_abstain(test.X), NO_CLASS)
    return np.asarray(classifier.predict(test.X), np.int64)


def _cause(error: Exception) -> str:
    return str(error) if isinstance(error, StarsieveError) else f"{type(error).__name__}: {error}"
