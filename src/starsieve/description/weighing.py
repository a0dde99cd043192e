"""How much each trait of a star weighs in a predictor's answer."""

from collections.abc import Callable, Sequence

import numpy as np

from starsieve.arrays import Floats
from starsieve.parallel import thread_map

N_WALKS, N_BATCHES = 48, 2
FLOOR = 1e-4  # added to probabilities, so that a forest's exact zeros have log odds


def log_odds(probabilities: Floats, own: int, against: Sequence[int]) -> Floats:
    """Of one column against some others."""
    return np.log((probabilities[:, own] + FLOOR) / (probabilities[:, against].sum(axis=1) + FLOOR))


def weigh(
    score: Callable[[Floats], Floats], star: Floats, others: Floats, traits: Sequence[list[int]]
) -> Floats:
    """Each trait's Shapley value: its part in the star's `score` less that of the `others`.

    Other stars are turned into this one a trait at a time, in random order. A trait's weight is
    the mean step that the score takes when its turn comes.
    """
    random = np.random.default_rng(0)
    starts = others[np.linspace(0, len(others) - 1, N_WALKS).astype(int)]
    turns = random.permuted(np.tile(np.arange(len(traits)), (N_WALKS, 1)), axis=1)
    trait_of = np.zeros(len(star), int)
    for trait, columns in enumerate(traits):
        trait_of[columns] = trait
    is_changed = turns[:, None, trait_of] < np.arange(len(traits) + 1)[:, None]
    rows = np.where(is_changed, star, starts[:, None])
    scores = thread_map(score, list(rows.reshape(N_BATCHES, -1, len(star))))
    steps = np.diff(np.reshape(scores, (N_WALKS, -1)))
    return np.take_along_axis(steps, turns, axis=1).mean(axis=0)
