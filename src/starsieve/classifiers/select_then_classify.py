"""Selection and classification as one classifier, so that a fold learns both or neither."""

from typing import Any

import numpy as np
from sklearn.base import clone

from starsieve.classifiers.base import Classifier, TrainingData
from starsieve.predictors import Predictor
from starsieve.predictors.columns import OnColumns


class SelectThenClassify(Classifier):
    """`classifier` on those of `columns` (all, if None) that `selector` (if any) keeps."""

    def __init__(
        self,
        classifier: Any,
        selector: Any = None,
        columns: Any = None,
        *,
        priors: Any = "uniform",
        costs: Any = None,
        categorical_features: Any = None,
        random_state: Any = 0,
    ) -> None:
        self.classifier = classifier
        self.selector = selector
        self.columns = columns
        self.priors = priors
        self.costs = costs
        self.categorical_features = categorical_features
        self.random_state = random_state

    def _learn(self, data: TrainingData) -> Predictor:
        width = data.X.shape[1]
        columns = np.arange(width) if self.columns is None else np.asarray(self.columns, np.int64)
        if self.selector is not None:
            # Copies would pass for independent evidence, and so would loosen the MDL rule.
            stars = data.take_rows(data.scored).take_columns(columns)
            nominal = np.flatnonzero(stars.n_levels)
            selector = clone(self.selector).set_params(categorical_features=list(nominal) or None)
            selector.fit(stars.X, stars.y, stars.groups)
            columns = columns[selector.order_ if len(selector.order_) else selector.ranking_[:1]]
        narrowed = self.selector is not None or len(columns) < width

        classifier = clone(self.classifier)
        predictor = classifier.learn(data.take_columns(columns) if narrowed else data)
        self.summary_ = dict(getattr(classifier, "summary_", {}))
        self.out_of_fold_ = getattr(classifier, "out_of_fold_", None)
        if hasattr(classifier, "feature_importances_"):
            self.feature_importances_ = np.zeros(width)
            self.feature_importances_[columns] = classifier.feature_importances_
        return OnColumns(columns, predictor) if narrowed else predictor
