"""Learn what each class looks like, so that a star of no known class stands out."""

from dataclasses import replace

import numpy as np

from starsieve.arrays import Floats, Integers
from starsieve.classifiers.base import TrainingData
from starsieve.predictors.novelty import NoveltyScale
from starsieve.predictors.ranks import RankScale

MOST_ROWS = 60_000
N_PROTOTYPES = 256  # a class
POOLED_SHARE, RIDGE = 0.1, 0.01  # these steady the covariance of a small class


def learn_novelty(data: TrainingData, seed: int) -> NoveltyScale:
    data, _ = data.subsample(MOST_ROWS, seed)
    # A row is nearer to the rows it was learned with than a new one is, so hold some out.
    train, test = data.folds(4, seed)[0]
    trial = _describe(data.take_rows(train), seed)
    classes = data.y[test]
    distances = trial.distances(data.X[test], classes)
    overall = np.median(distances, axis=0)
    typical = np.array(
        [np.median([overall, *distances[classes == k]], axis=0) for k in range(data.n_classes)]
    )
    spread = np.maximum((distances - typical[classes]).std(axis=0), 0.1)
    return replace(_describe(data, seed), typical=typical, spread=spread)


def _describe(data: TrainingData, seed: int) -> NoveltyScale:
    scale = RankScale.of(data.X)
    Z = scale.rescale(data.X).astype(float)
    # A class that a fold lacks looks like the whole.
    rows = [np.flatnonzero((data.y == k) | (k not in data.y)) for k in range(data.n_classes)]
    means = np.array([Z[members].mean(axis=0) for members in rows])
    covariances = np.array([np.atleast_2d(np.cov(Z[members].T, bias=True)) for members in rows])
    pooled = covariances.mean(axis=0) + RIDGE * np.eye(Z.shape[1])
    covariances = (1 - POOLED_SHARE) * covariances + POOLED_SHARE * pooled
    precisions = np.linalg.inv(covariances + RIDGE * np.eye(Z.shape[1]))
    between = means.var(axis=0)
    relevance = np.sqrt(between / (between + pooled.diagonal()))
    random = np.random.default_rng(seed)
    prototypes = [(Z[_pick(members, data, random)] * relevance).T for members in rows]
    return NoveltyScale(
        scale.knots,
        scale.scores,
        means=means.astype(np.float32),
        whiteners=np.linalg.cholesky(precisions).astype(np.float32),
        relevance=relevance.astype(np.float32),
        prototypes=np.ascontiguousarray(prototypes, np.float32),
        typical=np.zeros((data.n_classes, 2)),
        spread=np.ones(2),
    )


def _pick(rows: Integers, data: TrainingData, random: np.random.Generator) -> Integers:
    """Random rows, the stars themselves before their copies; a small class's are repeated."""
    luck: Floats = random.random(len(rows)) - data.scored[rows]
    return np.resize(rows[np.argsort(luck)], N_PROTOTYPES)
