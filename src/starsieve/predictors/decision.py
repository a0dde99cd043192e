"""From scores to probabilities, and from probabilities to a class."""

import numpy as np

from starsieve.arrays import Floats, Integers


def decide(probabilities: Floats, costs: Floats | None = None) -> Integers:
    """Each row's likeliest class or, given `costs[true, predicted]`, its cheapest on average."""
    if costs is None:
        return probabilities.argmax(axis=1)
    return np.einsum("rt,tp->rp", probabilities, np.asarray(costs, float)).argmin(axis=1)


def normalise(support: Floats) -> Floats:
    """Scale each row to sum to one. A row of zeros favours no class."""
    total = support.sum(axis=-1, keepdims=True)
    even = np.full(support.shape, 1 / support.shape[-1])
    return np.divide(support, total, out=even, where=total > 0)


def softmax(scores: Floats) -> Floats:
    """Probabilities in proportion to exp(scores)."""
    scores = np.nan_to_num(scores, nan=-1e300, posinf=1e300, neginf=-1e300)
    return normalise(np.exp(scores - scores.max(axis=-1, keepdims=True)))
