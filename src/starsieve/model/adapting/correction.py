"""Correct a stage's predictor by kernel logistic regression, with its own answer as the prior."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from starsieve.arrays import Floats, Integers
from starsieve.model.stages import ClassStage
from starsieve.predictors import Predictor
from starsieve.predictors.adapted import Adapted, carried_over
from starsieve.predictors.columns import OnColumns
from starsieve.predictors.decision import normalise, softmax
from starsieve.predictors.kernel import KernelMachine, likeness, squared_distances
from starsieve.predictors.linear import Linear
from starsieve.predictors.ranks import OnRanks, RankScale

# Chosen on surveys that were left out, where the scores hardly change within a factor of two.
POWER, FLOOR = 0.7, 0.02  # they soften the starting answer, so that labels can overrule it
TRUST = 3.0  # in labelled stars: how firmly a class of the starting model stays itself
PENALTY, SHARPNESS = 0.06, 1.5
STAND_IN_SHARE = 0.3  # of a labelled class's weight, for the stand-ins of one without labels
LEAST_STRETCH = 0.05


class Stars(NamedTuple):
    """A stage's features, and the codes of the stars' classes or subtypes."""

    X: Floats
    y: Integers


def corrected(
    stage: ClassStage, predictor: Predictor, labelled: Stars, stand_ins: Stars, n_codes: int
) -> Adapted:
    """`stand_ins` speak for the codes that have no label, which would otherwise fade away."""
    X, y = np.vstack([labelled.X, stand_ins.X]), np.append(labelled.y, stand_ins.y)
    is_labelled = np.arange(len(y)) < len(labelled.y)
    class_weight = len(labelled.y) / len(np.unique(labelled.y))
    weights = class_weight * np.where(is_labelled, 1, STAND_IN_SHARE) / np.bincount(y)[y]
    targets, before = np.eye(n_codes)[y], predictor.predict_proba(X)

    outcomes = (before.T * weights) @ targets + TRUST * np.eye(before.shape[1], n_codes)
    transition = normalise(normalise(outcomes) + FLOOR * np.isin(np.arange(n_codes), labelled.y))
    scale = _telling_scale(stage, labelled)
    scores = scale.rescale(X[:, stage.seen]).astype(float)
    distances = squared_distances(scores, scores)
    gamma = SHARPNESS / max(float(weights @ distances @ weights / weights.sum() ** 2), 1e-6)
    prior = carried_over(before, transition, POWER)
    coefficients = _fit(likeness(distances, gamma), prior, targets, weights)

    machine = KernelMachine(scores, None, None, gamma, Linear(coefficients, np.zeros(n_codes)))
    correction = OnColumns(np.array(stage.seen), OnRanks(scale.knots, scale.scores, machine))
    return Adapted(predictor, transition, POWER, correction)


def _telling_scale(stage: ClassStage, labelled: Stars) -> RankScale:
    """Normal scores, stretched where the model's classes differ and where the labelled ones do."""
    assert stage.novelty
    scores = stage.novelty.rescale(labelled.X[:, stage.seen])
    codes, y = np.unique(labelled.y, return_inverse=True)
    means = np.array([scores[y == code].mean(axis=0) for code in range(len(codes))])
    between, within = means.var(axis=0), np.square(scores - means[y]).mean(axis=0)
    stretch = stage.novelty.relevance * (between / (between + within + 0.05) + LEAST_STRETCH)
    return RankScale(stage.novelty.knots, stage.novelty.scores * stretch[:, None])


def _fit(kernel: Floats, prior: Floats, targets: Floats, weights: Floats) -> Floats:
    """Codes by stars. In the kernel's eigenvectors the penalty is a ridge, which descends well."""
    values, vectors = np.linalg.eigh(kernel)
    kept = values > 1e-6 * values[-1]
    roots, vectors = np.sqrt(values[kept]), vectors[:, kept]
    design = vectors * roots

    def loss(flat: Floats) -> tuple[float, Floats]:
        fitted = softmax(prior + design @ flat.reshape(len(roots), -1))
        misfit = -weights @ np.log((fitted * targets).sum(axis=1) + 1e-300)
        gradient = design.T @ (weights[:, None] * (fitted - targets))
        return float(misfit + PENALTY * flat @ flat / 2), gradient.ravel() + PENALTY * flat

    start = np.zeros(len(roots) * targets.shape[1])
    best = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 200}).x
    return np.ascontiguousarray((vectors / roots @ best.reshape(len(roots), -1)).T)
