"""The one loop of cross-validation, under `evaluate` and `compare`."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import NamedTuple, TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from starsieve import tuning
from starsieve.arrays import Array, Floats, Integers
from starsieve.evaluation.metrics import Evaluation
from starsieve.model.training.examples import Examples, class_codes
from starsieve.parallel import thread_imap

Result = TypeVar("Result")


class Split(NamedTuple):
    repeat: int
    train: Integers
    test: Integers


class Answers(NamedTuple):
    """For the test rows of a split. A comparison gives the classes alone."""

    predicted: Integers
    probabilities: Floats | None = None
    subtypes: Array | None = None


class Folds:
    """Stratified folds that keep groups whole. Copies go with their star, and are never tested."""

    def __init__(self, examples: Examples, n_folds: int, repeats: int, seed: int) -> None:
        self.examples = examples
        self.splits = [
            Split(repeat, train, test[examples.scored[test]])
            for repeat in range(repeats)
            for train, test in tuning.folds(
                examples.labels, n_folds, examples.groups, seed + repeat
            )
        ]

    def run(
        self,
        learners: Sequence[Callable[[Split], Result]],
        n_jobs: int | None = None,
        advance: Callable[[int], None] = lambda done: None,
    ) -> list[list[Result]]:
        """What each learner makes of each split."""
        tasks, results = product(learners, self.splits), []
        with threadpool_limits(1, "blas"):  # its threads would change the order of sums
            for result in thread_imap(lambda task: task[0](task[1]), tasks, n_jobs):
                results.append(result)
                advance(1)
        return [
            results[at : at + len(self.splits)] for at in range(0, len(results), len(self.splits))
        ]

    def pool(self, answers: Sequence[Answers]) -> Evaluation:
        """Score the answers for each split's test rows together, in the order of the rows."""
        examples = self.examples
        rows = np.concatenate([split.test for split in self.splits])
        repeat = np.concatenate([np.full(len(split.test), split.repeat) for split in self.splits])
        order = np.lexsort((rows, repeat))
        rows = rows[order]
        predicted, probabilities, subtypes = (
            None if parts[0] is None else np.concatenate(parts)[order]
            for parts in zip(*answers, strict=True)
        )
        return Evaluation(
            examples.classes,
            [examples.table.ids[row] for row in rows],
            class_codes(examples.labels[rows], examples.classes),
            np.empty((len(rows), 0)) if probabilities is None else probabilities,
            np.asarray(predicted),
            repeat[order],
            groups=examples.groups[rows],
            cross_validated=True,
            subtypes=None if examples.subtypes is None else examples.subtypes[rows],
            predicted_subtypes=subtypes,
        )
