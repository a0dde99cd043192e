"""An ensemble whose column subsets are bred by a genetic algorithm."""

from typing import Any

import numpy as np

from starsieve.arrays import Floats, Integers
from starsieve.classifiers.base import TrainingData
from starsieve.ensembles.base import MOST_SEARCH_ROWS, Ensemble
from starsieve.parallel import thread_map
from starsieve.predictors import Predictor

UNUSED = -1
FITNESS_FOLDS = 3


class Genetic(Ensemble):
    """A chromosome gives each column to one member or to none, and no member is left empty.

    Its fitness is the ensemble's accuracy in inner cross-validation. Parents win tournaments of
    two, children take each gene from either, and the fittest of all make the next generation.

    Parameters
    ----------
    n_estimators : int
        The number of members.
    population, generations : int
        The size of the search.
    mutation : float
        The chance that a gene is drawn anew. At least one gene of a child is.
    base, combiner, exponent
        See `Ensemble`.
    priors, costs, categorical_features, random_state, n_jobs
        See `Classifier`.

    Attributes
    ----------
    fitness_ : sequence of float
        The best fitness at the start, and after each generation.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> Genetic(population=4, generations=1).fit(X, y).predict(X[[0, 60, 120]]).tolist()
    [0, 1, 2]
    """

    def __init__(
        self,
        base: Any = None,
        n_estimators: int = 3,
        population: int = 10,
        generations: int = 8,
        mutation: float = 0.02,
        combiner: str = "mean",
        exponent: float = 2.0,
        *,
        n_jobs: int | None = None,
        priors: Any = "uniform",
        costs: Any = None,
        categorical_features: Any = None,
        random_state: Any = 0,
    ) -> None:
        self.base = base
        self.n_estimators = n_estimators
        self.population = population
        self.generations = generations
        self.mutation = mutation
        self.combiner = combiner
        self.exponent = exponent
        self.n_jobs = n_jobs
        self.priors = priors
        self.costs = costs
        self.categorical_features = categorical_features
        self.random_state = random_state

    def _learn(self, data: TrainingData) -> Predictor:
        n_members = min(self._count("n_estimators"), data.X.shape[1])
        sample, _ = data.subsample(MOST_SEARCH_ROWS, self._seed())
        best = self._evolve(sample, n_members)
        self.summary_["fitness"] = round(self.fitness_[-1], 4)
        return self._assemble(data, _subsets(best, n_members))

    def _evolve(self, data: TrainingData, n_members: int) -> Integers:
        size, mutation = self._count("population", 2), self._number("mutation", 0, 1)
        random = np.random.default_rng(self._seed())
        folds = data.folds(FITNESS_FOLDS, self._seed())
        known: dict[bytes, Floats] = {}

        def opinion(columns: Integers) -> Floats:
            key = columns.tobytes()
            if key not in known:
                known[key] = self._held_out(data, [columns], folds)[0]
            return known[key]

        def fitness(chromosome: Integers) -> float:
            opinions = np.stack([opinion(columns) for columns in _subsets(chromosome, n_members)])
            return self._merit(opinions, data)

        founders = random.integers(UNUSED, n_members, (size, data.X.shape[1]))
        children = [_fill_empty_members(genes, n_members, random) for genes in founders]
        ranked: list[tuple[float, Integers]] = []
        self.fitness_: list[float] = []
        for _ in range(self._count("generations", 0) + 1):
            ranked += zip(thread_map(fitness, children, self.n_jobs), children, strict=True)
            ranked = sorted(ranked, key=lambda entry: -entry[0])[:size]
            self.fitness_.append(ranked[0][0])
            parents = [chromosome for _, chromosome in ranked]
            children = [_child(parents, n_members, mutation, random) for _ in range(size)]
        return ranked[0][1]


def _subsets(chromosome: Integers, n_members: int) -> list[Integers]:
    return [np.flatnonzero(chromosome == member) for member in range(n_members)]


def _child(
    parents: list[Integers], n_members: int, mutation: float, random: np.random.Generator
) -> Integers:
    """`parents` stand fittest first, so the lower of two random places wins a tournament."""
    mother, father = (parents[place] for place in random.integers(len(parents), size=(2, 2)).min(1))
    genes = np.where(random.random(len(mother)) < 0.5, mother, father)
    mutated = random.random(len(genes)) < mutation
    mutated[random.integers(len(genes))] = True
    genes[mutated] = random.integers(UNUSED, n_members, mutated.sum())
    return _fill_empty_members(genes, n_members, random)


def _fill_empty_members(genes: Integers, n_members: int, random: np.random.Generator) -> Integers:
    for member in np.setdiff1d(np.arange(n_members), genes):
        sharers = np.bincount(genes - UNUSED)[genes - UNUSED]
        genes[random.choice(np.flatnonzero((genes == UNUSED) | (sharers > 1)))] = member
    return genes
