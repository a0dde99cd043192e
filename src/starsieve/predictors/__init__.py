"""Fitted models as plain arrays, with the only implementation of prediction."""

from starsieve.predictors.base import Predictor

__all__ = ["Predictor"]
