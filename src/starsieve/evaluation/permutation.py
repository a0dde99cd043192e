"""How often shuffled labels score as well as the real ones (Ojala and Garriga 2010)."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from starsieve.arrays import Array, Integers
from starsieve.errors import StarsieveError
from starsieve.evaluation.metrics import Evaluation


def with_permutations(
    evaluation: Evaluation,
    score: Callable[[Array], float],
    labels: Array,
    groups: Integers | None,
    n_permutations: int,
    seed: int,
) -> Evaluation:
    """Add what `score` gives for that many shuffles of `labels`."""
    if n_permutations < 0:
        raise StarsieveError(f"`permutations=` takes a number from 0, not {n_permutations}.")
    random = np.random.default_rng(seed)
    scores = [score(shuffled(labels, groups, random)) for _ in range(n_permutations)]
    return replace(evaluation, permuted_scores=np.array(scores) if scores else None)


def with_shuffled_truth(evaluation: Evaluation, n_permutations: int, seed: int) -> Evaluation:
    """For a test set: its predictions do not depend on its labels, so nothing is trained again."""

    def score(truth: Array) -> float:
        return replace(evaluation, truth=truth).balanced_accuracy

    truth, groups = evaluation.truth, evaluation.groups
    return with_permutations(evaluation, score, truth, groups, n_permutations, seed)


def shuffled(labels: Array, groups: Integers | None, random: np.random.Generator) -> Array:
    """Patients of one class swap labels as wholes. One with several swaps them among its own."""
    if groups is None:
        return random.permutation(labels)
    names, codes = np.unique(labels, return_inverse=True)
    units, unit_of_row = np.unique(groups * len(names) + codes, return_inverse=True)
    patients, classes = np.divmod(units, len(names))
    pools = np.where(np.bincount(patients)[patients] > 1, patients, -1)
    swapped = np.empty_like(classes)
    swapped[np.argsort(pools, kind="stable")] = classes[
        np.lexsort((random.random(len(pools)), pools))
    ]
    return names[swapped[unit_of_row]]
