"""Predictions beside the truth, and the scores that follow from them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from starsieve.arrays import Array, Floats, Integers, Mask
from starsieve.evaluation.intervals import (
    FOLD_INFLATION,
    area_interval,
    effective_trials,
    interval_of_mean,
    wilson,
)

if TYPE_CHECKING:
    from starsieve.curves import LightCurves
    from starsieve.model import Model
    from starsieve.tables import Table

NO_CLASS = -1


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """Predictions for rows that the model did not learn from, pooled over folds and repeats.

    A score without rows is NaN. An interval is a 95% interval, as (low, high).

    Attributes
    ----------
    classes, ids : sequence of str
    truth, predicted : ndarray
        Positions in `classes`. A prediction of -1 is "no class", and counts as wrong.
    probabilities : ndarray
        Predictions by classes.
    repeat : ndarray, optional
        Each prediction's repeat. Repeats score the same rows again, so they steady a score but do
        not narrow its interval.
    table, model, curves : optional
        The features of the scored rows, a model and light curves. They serve only the report.
    groups : ndarray, optional
        Each prediction's patient, as a number. The intervals allow for them.
    cross_validated : bool
        Whether the rows were also each other's training rows, which widens the intervals.
    permuted_scores : ndarray, optional
        The balanced accuracies with shuffled labels.
    subtypes, predicted_subtypes : ndarray of str, optional
        "" for none.

    Examples
    --------
    >>> truth, predicted = np.array([0, 0, 1, 1]), np.array([0, 1, 1, 1])
    >>> scores = Evaluation(["a", "b"], list("wxyz"), truth, np.eye(2)[predicted], predicted)
    >>> scores.balanced_accuracy, scores.kappa
    (0.75, 0.5)
    """

    classes: Sequence[str]
    ids: Sequence[str]
    truth: Integers
    probabilities: Floats
    predicted: Integers
    repeat: Integers | None = None
    table: Table | None = None
    model: Model | None = None
    curves: LightCurves | None = None
    groups: Integers | None = None
    cross_validated: bool = False
    permuted_scores: Floats | None = None
    subtypes: Array | None = None
    predicted_subtypes: Array | None = None

    def __repr__(self) -> str:
        return f"<Evaluation: {self.n_rows:,} rows, balanced accuracy {self.balanced_accuracy:.3f}>"

    @cached_property
    def n_repeats(self) -> int:
        return 1 if self.repeat is None else len(np.unique(self.repeat))

    @property
    def n_rows(self) -> int:
        """Rows scored in one repeat."""
        return len(self.truth) // self.n_repeats

    @property
    def correct(self) -> Mask:
        return np.equal(self.truth, self.predicted)

    @property
    def confidence(self) -> Floats:
        """The probability of each row's predicted class; zero where it has none."""
        chosen = self.probabilities[np.arange(len(self.truth)), self.predicted]
        return np.where(self.predicted == NO_CLASS, 0.0, chosen)

    @property
    def confusion(self) -> Integers:
        """Counts of true class (rows) by predicted class (columns), summed over repeats."""
        return self._counts[:, :-1]

    @property
    def unclassified(self) -> Integers:
        """How many predictions for each true class were "no class"."""
        return self._counts[:, -1]

    @property
    def support(self) -> Floats:
        """Rows of each class in one repeat."""
        return self._counts.sum(axis=1) / self.n_repeats

    @property
    def accuracy(self) -> float:
        return float(self.correct.mean())

    @property
    def balanced_accuracy(self) -> float:
        """The mean sensitivity of the classes that have rows."""
        return float(self.sensitivity[self.support > 0].mean())

    @property
    def sensitivity(self) -> Floats:
        """The share of each class's rows that are given that class."""
        return _share(self.confusion.diagonal(), self._counts.sum(axis=1))

    @property
    def specificity(self) -> Floats:
        """The share of all other rows that are not given that class."""
        false_alarms = self.confusion.sum(axis=0) - self.confusion.diagonal()
        return 1 - _share(false_alarms, len(self.truth) - self._counts.sum(axis=1))

    @property
    def precision(self) -> Floats:
        """The share of the rows given a class that belong to it."""
        return _share(self.confusion.diagonal(), self.confusion.sum(axis=0))

    @cached_property
    def subtype_recall(self) -> dict[str, float]:
        """For each "CLASS/SUBTYPE", the share of its rows that are given both."""
        if self.subtypes is None:
            return {}
        known = self.subtypes != ""
        pairs = np.array(self.classes, str)[self.truth[known]] + "/" + self.subtypes[known]
        names, codes, sizes = np.unique(pairs, return_inverse=True, return_counts=True)
        hits = (self.correct & (self.subtypes == self.predicted_subtypes))[known]
        return dict(zip(names.tolist(), (np.bincount(codes, hits) / sizes).tolist(), strict=True))

    @property
    def mean_subtype_recall(self) -> float:
        recalls = list(self.subtype_recall.values())
        return float(np.mean(recalls)) if recalls else np.nan

    @property
    def kappa(self) -> float:
        """Cohen's kappa: 0 for the agreement that chance would give, and 1 for no mistake."""
        true, given = self._shares
        by_chance = float(true @ given)
        return (self.accuracy - by_chance) / (1 - by_chance) if by_chance < 1 else np.nan

    @property
    def mcc(self) -> float:
        """Matthews' correlation of truth and prediction, in Gorodkin's form for any classes."""
        true, given = self._shares
        spread = np.sqrt((1 - true @ true) * (1 - given @ given))
        return float((self.accuracy - true @ given) / spread) if spread else 0.0

    @property
    def p_value(self) -> float:
        """The chance of so high a balanced accuracy if labels meant nothing; NaN if untested."""
        if (permuted := self.permuted_scores) is None:
            return np.nan
        as_high = int(np.count_nonzero(permuted >= self.balanced_accuracy - 1e-12))
        return (as_high + 1) / (len(permuted) + 1)

    @property
    def accuracy_interval(self) -> Floats:
        return wilson(self.accuracy, self._trials(self.correct, np.ones(len(self.truth), bool)))

    @property
    def balanced_accuracy_interval(self) -> Floats:
        present = self.support > 0
        return interval_of_mean(self.sensitivity[present], self._class_trials[present])

    @cached_property
    def sensitivity_interval(self) -> Floats:
        return wilson(self.sensitivity, self._class_trials)

    @cached_property
    def specificity_interval(self) -> Floats:
        codes = range(len(self.classes))
        trials = [self._trials(self.predicted != k, self.truth != k) for k in codes]
        return wilson(self.specificity, np.array(trials))

    @cached_property
    def class_roc_auc(self) -> Floats:
        """The area under the ROC curve of each class against the rest."""
        from sklearn.metrics import roc_auc_score

        scores = np.nan_to_num(self.probabilities)
        areas = np.full(len(self.classes), np.nan)
        for code in range(len(self.classes)):
            members = self.truth == code
            if members.any() and not members.all():
                areas[code] = roc_auc_score(members, scores[:, code])
        return areas

    @property
    def roc_auc(self) -> float:
        """The mean of `class_roc_auc` over the classes that have one."""
        areas = self.class_roc_auc[np.isfinite(self.class_roc_auc)]
        return float(areas.mean()) if len(areas) else np.nan

    @property
    def roc_auc_interval(self) -> Floats:
        """With more than two classes, the mean of their intervals, which errs on the wide side."""
        intervals = [
            area_interval(area, self._class_trials[k], self._trials(self.correct, self.truth != k))
            for k, area in enumerate(self.class_roc_auc)
            if np.isfinite(area)
        ]
        return np.mean(intervals, axis=0) if intervals else np.full(2, np.nan)

    def to_json(self) -> dict[str, Any]:
        """The scores as plain data for `json.dumps`, with None for NaN."""
        classes = [str(name) for name in self.classes]

        def by_class(values: Floats | Integers) -> dict[str, Any]:
            return dict(zip(classes, plain(values), strict=True))

        return {
            "balanced_accuracy": self.balanced_accuracy,
            "accuracy": self.accuracy,
            "classes": classes,
            "confusion": plain(self.confusion),
            "sensitivity": by_class(self.sensitivity),
            "specificity": by_class(self.specificity),
            "precision": by_class(self.precision),
            "roc_auc": plain(self.roc_auc),
            "intervals": {
                "balanced_accuracy": plain(self.balanced_accuracy_interval),
                "accuracy": plain(self.accuracy_interval),
                "sensitivity": by_class(self.sensitivity_interval),
                "specificity": by_class(self.specificity_interval),
                "roc_auc": plain(self.roc_auc_interval),
            },
            "unclassified": by_class(self.unclassified),
            "rows": self.n_rows,
            "repeats": self.n_repeats,
            "kappa": plain(self.kappa),
            "mcc": plain(self.mcc),
            "p_value": plain(self.p_value),
            "permutations": 0 if self.permuted_scores is None else len(self.permuted_scores),
            "subtype_recall": self.subtype_recall,
            "mean_subtype_recall": plain(self.mean_subtype_recall),
        }

    def predictions_frame(self) -> pl.DataFrame:
        """A row a prediction: id, label, class, probability, p_<CLASS>..., and any repeat."""
        names = pl.Series([*map(str, self.classes), None], dtype=pl.String)  # -1 picks the null
        columns = {
            "id": pl.Series(list(self.ids), dtype=pl.String),
            "label": names.gather(self.truth),
            "class": names.gather(self.predicted),
            "probability": np.where(self.predicted == NO_CLASS, np.nan, self.confidence),
            **{f"p_{name}": self.probabilities[:, code] for code, name in enumerate(self.classes)},
        }
        if self.n_repeats > 1:
            columns["repeat"] = self.repeat
        if self.subtypes is not None:
            given = {"subtype_label": self.subtypes, "subtype": self.predicted_subtypes}
            columns |= {name: pl.Series(cells).replace("", None) for name, cells in given.items()}
        return pl.DataFrame(columns).fill_nan(None)

    @cached_property
    def _class_trials(self) -> Floats:
        codes = range(len(self.classes))
        return np.array([self._trials(self.correct, self.truth == k) for k in codes])

    def _trials(self, hits: Mask, rows: Mask) -> float:
        groups = None if self.groups is None else self.groups[rows]
        trials = effective_trials(hits[rows], groups, self.n_repeats)
        return trials / FOLD_INFLATION if self.cross_validated else trials

    @property
    def _shares(self) -> tuple[Floats, Floats]:
        """Of the true and of the predicted classes; the last is "no class"."""
        n_predictions = len(self.truth)
        true = np.append(self._counts.sum(axis=1), 0)
        return true / n_predictions, self._counts.sum(axis=0) / n_predictions

    @cached_property
    def _counts(self) -> Integers:
        """The confusion matrix with a last column for "no class"."""
        counts = np.zeros((len(self.classes), len(self.classes) + 1), dtype=np.int64)
        np.add.at(counts, (self.truth, self.predicted), 1)
        return counts


def plain(values: Any) -> Any:
    """A number or an array as JSON takes it: nested lists, and None for what is not finite."""
    return np.where(np.isfinite(values), values, np.array(None)).tolist()


def _share(part: Integers, whole: Integers) -> Floats:
    return np.divide(part, whole, out=np.full(len(part), np.nan), where=whole > 0)
