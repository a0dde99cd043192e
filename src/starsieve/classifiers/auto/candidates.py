"""The recipes that `auto` tries. To change what it can pick, edit `candidates`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from starsieve.classifiers.auto.shared_work import KERNEL_ROWS, Columns, SharedWork
from starsieve.classifiers.base import Classifier
from starsieve.classifiers.bayes import NaiveBayes
from starsieve.classifiers.encoding import behind
from starsieve.classifiers.logistic import Logistic
from starsieve.classifiers.network import Network
from starsieve.classifiers.ridge import linear_ridge, radial_ridge
from starsieve.classifiers.training import TrainingData
from starsieve.predictors import Predictor
from starsieve.predictors.columns import OnColumns

# A table is tall from this many rows a column.
TALL = 5
LEAST_NETWORK_ROWS = 300
# Up to this width, noise columns do little harm, and a method needs no selection before it.
NARROW = 200


@dataclass(frozen=True)
class Candidate:
    method: str
    learner: Callable[[SharedWork], Predictor]
    columns: Columns | None = None

    def learn(self, work: SharedWork) -> Predictor:
        predictor = self.learner(work)
        return OnColumns(work.positions(self.columns), predictor) if self.columns else predictor

    def __str__(self) -> str:
        if self.columns is None:
            return self.method
        return f"{self.method} on the top {self.columns.keep} by {self.columns.ranking}"


def candidates(data: TrainingData) -> list[Candidate]:
    """What is worth trying, and affordable, on this many rows and columns."""
    n_rows, n_columns = data.X.shape
    width = int(np.maximum(data.n_levels, 1).sum())
    tall, many_rows = n_rows >= TALL * width, n_rows > KERNEL_ROWS

    found = [Candidate("forest", lambda work: work.forest[1])]
    if tall and n_rows >= LEAST_NETWORK_ROWS:
        found.append(_classifier("network", Network()))
    if many_rows:
        found.append(_classifier("logistic", Logistic()))
    if many_rows and n_columns > NARROW:
        found.append(_classifier("network", Network(), Columns("forest", 24)))
    if not many_rows and n_columns <= NARROW:
        found.append(_classifier("bayes", NaiveBayes()))
    if not (many_rows and tall):
        found.extend(_ridges(narrow=n_columns <= NARROW))
    return [each for each in found if each.columns is None or each.columns.keep < n_columns]


def _ridges(narrow: bool) -> Iterator[Candidate]:
    """Those that share columns and scaling follow each other, and so share a Gram matrix."""
    for scaling in ("standardised", "logged in one unit"):
        yield from (_linear(None, scaling, penalty) for penalty in (0.1, 1))
        yield _radial(None, scaling, 1)
    if narrow:
        yield _classifier("logistic", Logistic())
        yield from (_radial(None, "logged", *setting) for setting in ((0.3, 0.01), (1,), (4,)))

    # Many columns that each say a little: genes, words, chemical fragments.
    for keep in (1000, 250, 60):
        top = Columns("F", keep)
        yield from (_linear(top, "logged", 1), _radial(top, "logged", 1))
        yield from (_linear(top, "logged in one unit", penalty) for penalty in (0.1, 1))
        yield from (_radial(top, "logged in one unit", narrowness) for narrowness in (1, 4))

    # A few columns that act together.
    for keep in (4, 8, 12, 16, 22, 32):
        yield _radial(Columns("forest", keep), "standardised", 4)
    yield _linear(Columns("forest", 128), "logged", 1)
    yield _radial(Columns("forest", 128), "logged", 4)


def _classifier(name: str, classifier: Classifier, columns: Columns | None = None) -> Candidate:
    return Candidate(name, lambda work: work.learn(classifier, work.view(columns))[1], columns)


def _linear(columns: Columns | None, scaling: str, penalty: float) -> Candidate:
    def learn(work: SharedWork) -> Predictor:
        encoding, X, gram, data = work.geometry(columns, scaling)
        return behind(encoding, linear_ridge(X, gram, data, penalty))

    return Candidate(f"linear ridge ({scaling}, penalty {penalty:g})", learn, columns)


def _radial(
    columns: Columns | None, scaling: str, narrowness: float, penalty: float = 0.1
) -> Candidate:
    def learn(work: SharedWork) -> Predictor:
        encoding, X, gram, data = work.geometry(columns, scaling)
        return behind(encoding, radial_ridge(X, gram, data, penalty, narrowness))

    return Candidate(f"radial ridge ({scaling}, gamma {narrowness:g})", learn, columns)
