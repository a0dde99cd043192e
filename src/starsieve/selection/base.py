"""What every selector shares: checked input, a ranking, and a cut."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from starsieve.arrays import Array, Floats, Integers, Mask
from starsieve.classifiers import inputs
from starsieve.classifiers.parameters import CheckedParameters
from starsieve.errors import StarsieveError, some_of
from starsieve.selection.adjusting import adjusted, slopes_on
from starsieve.selection.cut import (
    DEFAULT_KEEP,
    Amount,
    count_to_keep,
    cut_ranking,
    is_auto,
    share_of_mass,
)
from starsieve.selection.examples import Examples, group_codes
from starsieve.selection.panel_size import score_panels
from starsieve.selection.ranking import Ranking
from starsieve.tables.covariates import Covariates
from starsieve.tables.outcome import OUTCOMES, as_numbers, count_up
from starsieve.tables.roles import FEW_CLASSES

log = logging.getLogger(__name__)

_MOST_NUMBERED_CLASSES = 100


class Selector(CheckedParameters, SelectorMixin, BaseEstimator, ABC):
    """A scikit-learn transformer that ranks the columns and keeps the top.

    `transform` returns the kept columns in the order that they have in `X`, and a frame with
    categories as a frame. If no column was kept it raises `StarsieveError`; a method that finds
    its own number of columns warns, and leaves that to the classifier.

    Parameters
    ----------
    k : int, float, str or None
        The columns to keep: a count, a share ("10%" or 0.1), or "auto" for the fewest that
        cross-validate within a standard error of the best. None keeps the ranking as far as its
        last score above zero.
    mass : float or str, optional
        In place of `k`, keep the shortest top that holds this share of the summed score.
    categorical_features : optional
        The nominal columns, as positions, names, a mask or `Table.nominal`.

    Attributes
    ----------
    order_, scores_ : ndarray
        The kept columns, best first, and their scores.
    ranking_, ranking_scores_ : ndarray
        The same past the cut, as far as the method ranked.
    n_tied_ : int
        The columns that were left out, though they score as well as the last kept.
    panel_scores_ : PanelScores
        With `k="auto"`: the `sizes` tried, their `losses` and those `errors`.
    """

    k: Amount | None
    mass: Amount | None
    categorical_features: Any
    # What `make_selector` keeps unless told. None is for a method that finds its own number.
    usual_keep: ClassVar[int | None] = DEFAULT_KEEP
    fits_covariates: ClassVar[bool] = False  # otherwise it ranks columns that were adjusted

    def fit(
        self,
        X: Any,
        y: Any,
        groups: Any = None,
        feature_names: Sequence[str] | None = None,
        *,
        covariates: Any = None,
        library_sizes: Any = None,
    ) -> Self:
        """Rank the columns.

        Parameters
        ----------
        X : array, sparse matrix or data frame
            NaN is a missing cell.
        y : array
            The classes or, for `FTest` and `Lasso`, a measurement.
            Rows whose label is "" are left out.
        groups : array, optional
            Each row's patient, whom tests and inner folds treat as one unit.
        feature_names : sequence of str, optional
            They decide among exact copies of a column. A data frame brings its own.
        covariates : array or data frame, optional
            A column for each, such as batch or age, to allow for. Text is a category.
        library_sizes : array, optional
            Those of a table after the transform "counts".
        """
        more = {"covariates": covariates, "library_sizes": library_sizes}
        examples = self.examples(X, y, groups, feature_names, **more)
        self.select(examples)
        self._tell(examples)
        return self

    def select(self, examples: Examples) -> Self:
        """Like `fit`, on rows that are checked already, and without notices."""
        keep = self._wanted()
        if self.mass is not None:
            share_of_mass(self.mass)
            keep = None
        elif is_auto(keep):
            self.panel_scores_ = score_panels(examples, self._top, getattr(self, "n_jobs", None))
            keep = self.panel_scores_.chosen
        self._n_columns = examples.X.shape[1]
        depth = None if keep is None else count_to_keep(keep, self._n_columns)
        if examples.covariates is not None and not self.fits_covariates:
            centred = examples.covariates - examples.covariates.mean(axis=0)
            slopes = slopes_on(centred, examples.X, examples.n_levels == 0)
            examples = examples._replace(X=adjusted(examples.X, centred, slopes), covariates=None)
        ranking = self._rank(examples, depth)
        self.ranking_, self.ranking_scores_, self._n_found = ranking[:3]
        if depth is None and self.mass is None:
            depth = ranking.n_found or int(np.flatnonzero(ranking.scores > 0).max(initial=0)) + 1
        self.order_ = self.cut(depth, self.mass)
        self.scores_ = self.ranking_scores_[: len(self.order_)]
        self.n_tied_ = ranking.tied_beyond(len(self.order_))
        return self

    def cut(self, keep: Amount | None = None, mass: Amount | None = None) -> Integers:
        """The columns that another cut of the same ranking keeps. There may be none."""
        found = self.ranking_scores_[: self._n_found]
        return self.ranking_[: cut_ranking(found, self._n_columns, keep, mass) if len(found) else 0]

    def transform(self, X: Any) -> Any:
        """The kept columns."""
        if not (kept := self.get_support(indices=True)).size:
            trouble = f"{type(self).__name__} kept no column: {inputs.NOTHING_KEPT}"
            if self.usual_keep is not None:
                raise StarsieveError(trouble)
            log.warning(trouble)  # scikit-learn's checks ask for an empty answer with the defaults
        if not (self.levels_ and hasattr(X, "columns")):
            return super().transform(X)
        validate_data(self, X, skip_check_array=True, reset=False)
        return X.iloc[:, kept] if hasattr(X, "iloc") else X[:, kept.tolist()]

    def examples(
        self,
        X: Any,
        y: Any,
        groups: Any = None,
        feature_names: Sequence[str] | None = None,
        *,
        covariates: Any = None,
        library_sizes: Any = None,
    ) -> Examples:
        """Check the arguments of `fit`."""
        X, n_levels = inputs.training_matrix(self, X, self.categorical_features, dtype="numeric")
        n_rows, outcome = X.shape[0], self._measurement(y, X.shape[0])
        classes, codes = inputs.class_codes(y if outcome is None else [0] * n_rows, n_rows)
        names = getattr(self, "feature_names_in_", None) if feature_names is None else feature_names
        examples = Examples(
            X,
            codes,
            n_levels,
            None if groups is None else group_codes(inputs.by_row(groups, "groups", n_rows)),
            None if names is None else np.asarray(names, str),
            outcome,
            None if covariates is None else _terms(covariates, n_rows),
            None
            if library_sizes is None
            else inputs.by_row(library_sizes, "library_sizes", n_rows),
        )
        usable = np.ones(n_rows, bool) if outcome is None else np.isfinite(outcome)
        if classes.dtype.kind in "OU":
            usable = (classes != "")[codes]
        if examples.library_sizes is not None:
            usable &= examples.library_sizes > 0
        if not usable.all():
            examples, classes = examples.take_rows(usable), classes[np.unique(codes[usable])]
        self.classes_ = classes if outcome is None else classes[:0]
        if examples.outcome is None:
            _check_classes(classes)
        elif len(np.unique(examples.outcome)) < 2:
            raise StarsieveError("The outcome does not vary. Selection needs two or more values.")
        return examples

    def _measurement(self, y: Any, n_rows: int) -> Floats | None:
        """`y` as numbers, if it is a measurement and this method can take one."""
        if (
            y is None
            or not hasattr(self, "outcome")
            or self._choice("outcome", OUTCOMES) == "classes"
        ):
            return None
        if (labels := np.asarray(y)).dtype.kind not in "iuf":
            is_told = self.outcome == "numbers"
            return as_numbers(inputs.by_row(labels, "y", n_rows).astype(str)) if is_told else None
        values = np.unique(labels[np.isfinite(labels)]).astype(float)
        are_codes = not (values % 1).any() and (len(values) <= FEW_CLASSES or count_up(values))
        if self.outcome == "auto" and are_codes and len(values) <= _MOST_NUMBERED_CLASSES:
            return None
        return inputs.by_row(labels.ravel(), "y", n_rows).astype(float)

    @abstractmethod
    def _rank(self, examples: Examples, depth: int | None) -> Ranking:
        """Rank at least the first `depth` columns; with None, as many as the method can."""

    def _wanted(self) -> Amount | None:
        return self.k

    def _tell(self, examples: Examples) -> None:
        """Log what the user should know of a fit. Without counts, so that folds say it once."""
        if self.mass is None and (keep := self._wanted()) is not None and not is_auto(keep):
            wanted, n_columns = count_to_keep(keep, self._n_columns), self._n_columns
            if wanted > n_columns == len(self.order_):
                log.warning(
                    f"Keeping all columns: {wanted:,} are wanted, and the table has only "
                    f"{n_columns:,}."
                )

    def _top(self, examples: Examples, depth: int) -> Integers:
        fitted = clone(self).set_params(k=depth).select(examples)
        return fitted.order_ if len(fitted.order_) else fitted.ranking_[:1]

    def _get_support_mask(self) -> Mask:
        check_is_fitted(self, "order_")
        return np.isin(np.arange(self.n_features_in_), self.order_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _check_classes(classes: Array) -> None:
    if len(classes) < 2:
        found = f"only one class, {classes[0]}" if len(classes) else "no class"
        raise StarsieveError(f"The labels hold {found}. Selection needs two or more.")
    if len(classes) > _MOST_NUMBERED_CLASSES and classes.dtype.kind in "iuf":
        raise StarsieveError(
            f"y holds {len(classes):,} different numbers, so it is a measurement, not classes. "
            "Use FTest or Lasso, cut it into a few classes, or pass the labels as text."
        )


def _terms(covariates: Any, n_rows: int) -> Floats:
    """An array or a frame of covariates as the columns of a linear model."""
    if hasattr(covariates, "columns"):
        given = {str(name): covariates[name] for name in covariates.columns}
    else:
        given = dict(enumerate(np.atleast_2d(np.transpose(covariates)), 1))  # type: ignore[arg-type]
    facts = {}
    for name, column in given.items():
        cells = inputs.by_row(column, "covariates", n_rows)
        if gaps := [row for row, cell in enumerate(cells.tolist()) if cell is None or cell != cell]:
            raise StarsieveError(f"The covariate {name} is missing in the rows {some_of(gaps)}.")
        is_number = cells.dtype.kind in "biuf" and "categ" not in str(column.dtype).lower()
        facts[str(name)] = cells.astype(float if is_number else str)
    return Covariates.of(facts).columns(facts)
