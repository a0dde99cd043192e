"""Run every method on the same folds of every data set."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from starsieve.arrays import Array
from starsieve.errors import StarsieveError
from starsieve.evaluation.comparison import Cell, Comparison
from starsieve.evaluation.folds import Answers, Folds
from starsieve.evaluation.methods import NO_SELECTOR, Cut, Method, every_method, find_control
from starsieve.evaluation.settings import Estimators, by_name, make_classifiers, make_selectors
from starsieve.evaluation.trial import Outcome, Trial
from starsieve.model import Recipe
from starsieve.model.training.examples import Examples, class_codes, table_examples
from starsieve.selection import Selector
from starsieve.selection.cut import Amount
from starsieve.tables import Table

USUAL_CLASSIFIERS = ("bayes", "logistic", "svm", "forest")
UNDER_SELECTORS = ("bayes",)


def compare(
    tables: Mapping[str, Table],
    selectors: Estimators = (),
    classifiers: Estimators = (),
    *,
    keep: Sequence[Amount] = (),
    mass: Sequence[Amount] = (),
    params: Mapping[str, Any] | None = None,
    priors: str = "uniform",
    control: str | None = None,
    folds: int = 10,
    repeats: int = 1,
    groups: Mapping[str, Array] | None = None,
    seed: int = 0,
    n_jobs: int | None = None,
    transform: str | None = None,
    covariates: Sequence[str] = (),
) -> Comparison:
    """Cross-validate every selector, cut-off and classifier on the labelled `tables`, by name.

    Parameters
    ----------
    tables : mapping of str to Table
    selectors, classifiers : sequence or mapping
        Names as on the command line, or scikit-learn estimators, pipelines included. A mapping
        gives each a name. The selector "none" keeps every column.
    keep, mass : sequence
        The cut-offs to try. By default 50 columns, but boruta, cfs and a selector that is given
        as an estimator keep their own number.
    params : mapping, optional
        Settings for those given by name: KEY, NAME.KEY or select.KEY.
    priors : {"uniform", "empirical"}
        For the classifiers given by name.
    control : str, optional
        The method to test the others against, as in "cmim+bayes".
    folds, repeats, seed : int
    groups : mapping of str to array, optional
        For a table, each row's patient.
    n_jobs : int, optional
    transform, covariates : optional
        See `Recipe`. The covariates are columns of each table.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> from sklearn.dummy import DummyClassifier
    >>> X = np.random.default_rng(0).normal(size=(40, 3))
    >>> table = Table(X, ["a", "b", "c"], list(map(str, range(40))), X[:, 0] > 0)
    >>> comparison = compare({"toy": table}, classifiers=[DummyClassifier(), "bayes"], folds=4)
    >>> comparison.summary()["method"].to_list()
    ['bayes', 'DummyClassifier']
    """
    experiment = Experiment.plan(selectors, classifiers, keep, mass, params, priors, control, seed)
    recipe = Recipe(transform=transform, covariates=covariates)
    return experiment.run(tables, groups, folds, repeats, n_jobs, recipe=recipe)


@dataclass(frozen=True)
class Experiment:
    """The methods of a comparison, checked before any data is read."""

    methods: dict[str, Method]
    selectors: dict[str, Selector]
    classifiers: dict[str, Any]
    control: str | None
    seed: int

    @classmethod
    def plan(
        cls,
        selectors: Estimators,
        classifiers: Estimators,
        keep: Sequence[Amount],
        mass: Sequence[Amount],
        params: Mapping[str, Any] | None,
        priors: str,
        control: str | None,
        seed: int,
    ) -> "Experiment":
        choosers = by_name(selectors)
        learners = by_name(classifiers or (UNDER_SELECTORS if choosers else USUAL_CLASSIFIERS))
        ranked = {name: given for name, given in choosers.items() if name != NO_SELECTOR}
        made = make_selectors(ranked, params or {}, seed)
        own_cut = [
            name
            for name, selector in made.items()
            if not isinstance(ranked[name], str)
            or selector.k is None
            or getattr(selector, "fdr", None)
        ]
        cuts = [*map(Cut.by_count, keep), *map(Cut.by_mass, mass)]
        methods = every_method(list(choosers), cuts, list(learners), own_cut)
        return cls(
            methods,
            made,
            make_classifiers(learners, params or {}, priors, seed),
            find_control(control, methods) if control else None,
            seed,
        )

    def run(
        self,
        tables: Mapping[str, Table],
        groups: Mapping[str, Array] | None = None,
        folds: int = 10,
        repeats: int = 1,
        n_jobs: int | None = None,
        advance: Callable[[int], None] = lambda trials: None,
        recipe: Recipe | None = None,
    ) -> Comparison:
        recipe, cells = recipe or Recipe(), []
        for name, table in tables.items():
            width = len(table.feature_names)
            try:
                examples = table_examples(table, recipe, (groups or {}).get(name))
                loop = Folds(examples, folds, repeats, self.seed)
            except StarsieveError as error:
                cells += [Cell(name, method, width, error=str(error)) for method in self.methods]
                continue
            by_team = loop.run(self._trials(examples, recipe), n_jobs, advance)
            outcomes = {m: [fold[m] for fold in team] for team in by_team for m in team[0]}
            cells += [_cell(name, method, width, loop, outcomes[method]) for method in self.methods]
        return Comparison(self.methods, cells, folds, repeats, self.control)

    @property
    def teams(self) -> dict[str | None, dict[str, Method]]:
        """The methods that share a ranking, by selector. A team on a fold is one trial."""
        teams: dict[str | None, dict[str, Method]] = defaultdict(dict)
        for name, method in self.methods.items():
            teams[method.selector][name] = method
        return teams

    def _trials(self, examples: Examples, recipe: Recipe) -> list[Trial]:
        coded = replace(examples.table, y=class_codes(examples.labels, examples.classes))
        return [
            Trial(
                coded,
                examples.groups,
                self.selectors[name] if name else None,
                team,
                self.classifiers,
                recipe,
            )
            for name, team in self.teams.items()
        ]


def _cell(data_set: str, method: str, width: int, loop: Folds, outcomes: list[Any]) -> Cell:
    if causes := [outcome for outcome in outcomes if not isinstance(outcome, Outcome)]:
        return Cell(data_set, method, width, error=causes[0])
    scores = loop.pool([Answers(outcome.predicted) for outcome in outcomes])
    return Cell(
        data_set,
        method,
        width,
        scores.accuracy,
        scores.balanced_accuracy,
        columns_kept=float(np.mean([outcome.columns_kept for outcome in outcomes])),
        seconds=float(np.mean([outcome.seconds for outcome in outcomes])),
    )
