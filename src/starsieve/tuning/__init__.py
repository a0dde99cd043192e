"""Stratified, group-aware folds, and predictions made out of fold."""

from starsieve.tuning.held_out import out_of_fold
from starsieve.tuning.splits import Fold, folds, subsample_by_class

__all__ = ["Fold", "folds", "out_of_fold", "subsample_by_class"]
