"""Classifiers, one method a file."""

from starsieve.classifiers.auto import Auto
from starsieve.classifiers.base import Classifier
from starsieve.classifiers.bayes import NaiveBayes
from starsieve.classifiers.boost import Boost
from starsieve.classifiers.c45 import C45
from starsieve.classifiers.cart import CART
from starsieve.classifiers.forest import RandomForest
from starsieve.classifiers.knn import KNN
from starsieve.classifiers.logistic import Logistic
from starsieve.classifiers.network import Network
from starsieve.classifiers.svm import SVM

__all__ = [
    "C45",
    "CART",
    "KNN",
    "SVM",
    "Auto",
    "Boost",
    "Classifier",
    "Logistic",
    "NaiveBayes",
    "Network",
    "RandomForest",
]
