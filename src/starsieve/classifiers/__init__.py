"""Classifiers, one method a file."""

from starsieve.classifiers.base import Classifier
from starsieve.classifiers.bayes import NaiveBayes
from starsieve.classifiers.logistic import Logistic

__all__ = ["Classifier", "Logistic", "NaiveBayes"]
