"""A small ensemble of perceptrons, for tables with many more rows than columns."""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from starsieve.arrays import Floats, Integers
from starsieve.classifiers.base import Classifier, TrainingData
from starsieve.classifiers.encoding import behind, standardise
from starsieve.compiled import vector_kernel
from starsieve.parallel import thread_map
from starsieve.predictors import Predictor
from starsieve.predictors.network import Perceptrons
from starsieve.predictors.ranks import OnRanks, RankScale
from starsieve.predictors.rows import dense

BATCH = 256
USUAL_EPOCHS, LEAST_STEPS, MOST_STEPS = 40, 200, 12_000
PEAK_RATE = 6e-3
WEIGHT_DECAY = 0.1
SMOOTHING = 0.01  # of the targets: some labels are wrong
NOISE_ROWS = 8 * BATCH  # drawn once and reused, since drawing costs more than the layers do

# A batch of inputs, and what gives the gradient of the loss from the scores of its rows.
Lesson = tuple[Floats, Callable[[Floats], Floats]]


class Network(Classifier):
    """Perceptrons with two hidden layers of rectified units, on the normal scores of the columns.

    Parameters
    ----------
    n_estimators : int
        How many are trained and averaged.
    width : int
        Units in the first hidden layer; the second has half as many.
    epochs : int, optional
        Passes over the rows, each of at least one batch of 256. By default 40, but no fewer than
        200 batches and no more than 12,000 in all.
    noise : float
        The deviation of the noise added to the inputs in training, against overfitting.
    priors, costs, categorical_features, random_state, n_jobs
        As in `Classifier`.

    Examples
    --------
    >>> X = [[0.0], [0.1], [0.2], [1.0], [1.1], [1.2]]
    >>> Network(1, width=8).fit(X, list("aaabbb")).predict([[0.1], [1.1]]).tolist()
    ['a', 'b']
    """

    def __init__(
        self,
        n_estimators: int = 4,
        *,
        width: int = 128,
        epochs: int | None = None,
        noise: float = 0.2,
        priors: Any = "uniform",
        costs: Any = None,
        categorical_features: Any = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.width = width
        self.epochs = epochs
        self.noise = noise
        self.priors = priors
        self.costs = costs
        self.categorical_features = categorical_features
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _learn(self, data: TrainingData) -> Predictor:
        encoding = standardise(data) if data.n_levels.any() else None
        X = dense(encoding.encode(data.X) if encoding else data.X)
        scale = RankScale.of(X)
        inputs, chances = scale.rescale(X), np.cumsum(data.prior_weights)
        width, noise = self._count("width", 2), self._number("noise", 0)
        sizes = (X.shape[1], width, width // 2, data.n_classes)
        steps = self._steps(len(X))

        def train(random: np.random.Generator) -> list[Floats]:
            # Drawing rows by weight serves a rare class better than weighting its few gradients.
            batches = np.empty((steps, BATCH), np.int32)
            for rows in batches:
                rows[:] = chances.searchsorted(random.random(BATCH) * chances[-1])
            lessons = _lessons(inputs, data.y, batches, data.n_classes, noise, random)
            return descend(lessons, steps, sizes, random)

        generators = np.random.default_rng(self._seed()).spawn(self._count("n_estimators"))
        members = thread_map(train, generators, self.n_jobs)
        layers = (np.stack(layer) for layer in zip(*members, strict=True))
        predictor = OnRanks(scale.knots, scale.scores, Perceptrons(*layers))
        return behind(encoding, predictor) if encoding else predictor

    def _steps(self, n_rows: int) -> int:
        if self.epochs is None:
            return min(max(USUAL_EPOCHS * n_rows // BATCH, LEAST_STEPS), MOST_STEPS)
        epochs = self._count("epochs")
        return max(epochs * n_rows // BATCH, epochs + 1)  # the last step has a rate of zero


def _lessons(
    X: Floats,
    y: Integers,
    batches: Integers,
    classes: int,
    noise: float,
    random: np.random.Generator,
) -> Iterator[Lesson]:
    targets = (np.eye(classes) * (1 - SMOOTHING) + SMOOTHING / classes).astype(np.float32)
    jitter = noise * random.standard_normal((NOISE_ROWS + BATCH, X.shape[1]), np.float32)
    for rows, start in zip(batches, random.integers(NOISE_ROWS, size=len(batches)), strict=True):
        yield (
            X[rows] + jitter[start : start + BATCH],
            partial(_cross_entropy_slope, targets[y[rows]]),
        )


def _cross_entropy_slope(targets: Floats, scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return (odds / odds.sum(axis=1, keepdims=True) - targets) / len(scores)


def descend(
    lessons: Iterable[Lesson], steps: int, sizes: tuple[int, ...], random: np.random.Generator
) -> list[Floats]:
    """Layers of these sizes, by AdamW at a rate that warms up and falls to zero over `steps`."""
    layers = [
        random.normal(0, math.sqrt(1 / inputs), (inputs + 1, outputs)).astype(np.float32)
        for inputs, outputs in pairwise(sizes)
    ]
    moments = [np.zeros((2, layer.size), np.float32) for layer in layers]
    for step, lesson in enumerate(lessons, 1):
        gradients, done = _gradients(layers, *lesson), step / steps
        rate = PEAK_RATE * min(10 * done, 1 - done)
        for layer, gradient, (mean, square) in zip(layers, gradients, moments, strict=True):
            _adam_step(layer.ravel(), gradient.ravel(), mean, square, rate, step)
    return layers


def _gradients(
    layers: list[Floats], inputs: Floats, slope: Callable[[Floats], Floats]
) -> list[Floats]:
    signals = [inputs]
    for layer in layers[:-1]:
        signals.append(np.maximum(signals[-1] @ layer[:-1] + layer[-1], 0))
    blame = slope(signals[-1] @ layers[-1][:-1] + layers[-1][-1])
    gradients = []
    for layer, signal in zip(layers[::-1], signals[::-1], strict=True):
        gradients.append(np.vstack([signal.T @ blame, blame.sum(axis=0)]))
        if signal is not inputs:
            blame = (blame @ layer[:-1].T) * (signal > 0)
    return gradients[::-1]


@vector_kernel
def _adam_step(
    weights: Floats, gradient: Floats, mean: Floats, square: Floats, rate: float, step: int
) -> None:
    pace = np.float32(rate * math.sqrt(1 - 0.99**step) / (1 - 0.9**step))
    kept, tiny = np.float32(1 - rate * WEIGHT_DECAY), np.float32(1e-16)
    for i in range(len(weights)):
        pull = gradient[i] + tiny  # an idle unit's moments would decay into slow subnormals
        mean[i] += np.float32(0.1) * (pull - mean[i])
        square[i] += np.float32(0.01) * (pull * pull + tiny - square[i])
        weights[i] = kept * weights[i] - pace * mean[i] / np.sqrt(square[i])
