"""Run every method on the same folds of every data set."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from starsieve import tuning
from starsieve.arrays import Array
from starsieve.classifiers import Classifier
from starsieve.errors import StarsieveError
from starsieve.evaluation.comparison import Cell, Comparison
from starsieve.evaluation.methods import NO_SELECTOR, Cut, Method, every_method, find_control
from starsieve.evaluation.metrics import Evaluation
from starsieve.evaluation.settings import make_classifiers, make_selectors
from starsieve.evaluation.trial import Outcome, Trial
from starsieve.model import Recipe
from starsieve.model.training.examples import class_codes, table_examples
from starsieve.parallel import thread_imap
from starsieve.selection import Selector
from starsieve.selection.cut import Amount
from starsieve.tables import Table

USUAL_CLASSIFIERS = ("bayes", "logistic", "svm", "forest")
UNDER_SELECTORS = ("bayes",)


def compare(
    tables: Mapping[str, Table],
    selectors: Sequence[str] = (),
    classifiers: Sequence[str] = (),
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
) -> Comparison:
    """Cross-validate every selector, cut-off and classifier on the labelled `tables`, by name.

    The arguments follow the options of `starsieve compare`; `groups` is by table too.
    """
    experiment = Experiment.plan(selectors, classifiers, keep, mass, params, priors, control, seed)
    return experiment.run(tables, groups, folds, repeats, n_jobs)


@dataclass(frozen=True)
class Experiment:
    """The methods of a comparison, checked before any data is read."""

    methods: dict[str, Method]
    selectors: dict[str, Selector]
    classifiers: dict[str, Classifier]
    control: str | None
    seed: int

    @classmethod
    def plan(
        cls,
        selectors: Sequence[str],
        classifiers: Sequence[str],
        keep: Sequence[Amount],
        mass: Sequence[Amount],
        params: Mapping[str, Any] | None,
        priors: str,
        control: str | None,
        seed: int,
    ) -> "Experiment":
        classifiers = classifiers or (UNDER_SELECTORS if selectors else USUAL_CLASSIFIERS)
        cuts = [*map(Cut.by_count, keep), *map(Cut.by_mass, mass)]
        methods = every_method(selectors, cuts, classifiers)
        return cls(
            methods,
            make_selectors([name for name in selectors if name != NO_SELECTOR], params or {}, seed),
            make_classifiers(classifiers, params or {}, priors, seed),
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
    ) -> Comparison:
        cells = []
        for name, table in tables.items():
            width = len(table.feature_names)
            try:
                trials = self._trials(table, (groups or {}).get(name), folds, repeats)
            except StarsieveError as error:
                cells += [Cell(name, method, width, error=str(error)) for method in self.methods]
                continue
            results = defaultdict(list)
            with threadpool_limits(1, "blas"):  # its threads would change the order of sums
                for trial, outcomes in zip(
                    trials, thread_imap(Trial.run, trials, n_jobs), strict=True
                ):
                    for method, outcome in outcomes.items():
                        results[method].append((trial, outcome))
                    advance(1)
            cells += [_cell(name, method, width, results[method]) for method in self.methods]
        return Comparison(self.methods, cells, folds, repeats, self.control)

    @property
    def teams(self) -> dict[str | None, dict[str, Method]]:
        """The methods that share a ranking, by selector. A team on a fold is one trial."""
        teams: dict[str | None, dict[str, Method]] = defaultdict(dict)
        for name, method in self.methods.items():
            teams[method.selector][name] = method
        return teams

    def _trials(self, table: Table, groups: Array | None, folds: int, repeats: int) -> list[Trial]:
        examples = table_examples(table, Recipe(), groups)
        coded = replace(examples.table, y=class_codes(examples.labels, examples.classes))
        teams = [
            (self.selectors[name] if name else None, team) for name, team in self.teams.items()
        ]
        return [
            Trial(coded, examples.groups, train, test, selector, team, self.classifiers)
            for repeat in range(repeats)
            for train, test in tuning.folds(
                examples.labels, folds, examples.groups, self.seed + repeat
            )
            for selector, team in teams
        ]


def _cell(data_set: str, method: str, width: int, results: list[tuple[Trial, Any]]) -> Cell:
    outcomes = [outcome for _, outcome in results]
    if causes := [outcome for outcome in outcomes if not isinstance(outcome, Outcome)]:
        return Cell(data_set, method, width, error=causes[0])
    truth = np.concatenate([np.asarray(trial.table.y)[trial.test] for trial, _ in results])
    predicted = np.concatenate([outcome.predicted for outcome in outcomes])
    classes = [str(code) for code in range(truth.max() + 1)]
    scores = Evaluation(classes, [], truth, np.empty((len(truth), 0)), predicted)
    return Cell(
        data_set,
        method,
        width,
        scores.accuracy,
        scores.balanced_accuracy,
        columns_kept=float(np.mean([outcome.columns_kept for outcome in outcomes])),
        seconds=float(np.mean([outcome.seconds for outcome in outcomes])),
    )
