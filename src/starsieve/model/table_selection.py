"""From a table to its list of columns: what `starsieve select` does."""

from __future__ import annotations

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from starsieve.arrays import Floats, Integers
from starsieve.curves import LightCurves
from starsieve.errors import StarsieveError, some_of
from starsieve.model.api import Labels, in_row_order, make_examples
from starsieve.model.recipe import Recipe
from starsieve.model.training.examples import Examples
from starsieve.tables import Table
from starsieve.tables.outcome import OUTCOMES, as_numbers
from starsieve.tables.sample_checks import are_standardised
from starsieve.tables.study_design import check_groups

if TYPE_CHECKING:
    from starsieve.model.table_learning import TrainingTable
    from starsieve.selection import ColumnTests, Selector

log = logging.getLogger(__name__)

_TRANSFORMS = {
    None: "none",
    "log2": "log2(1 + x)",
    "logcpm": "logcpm: log2(1 + counts per million)",
    "rank": "rank within each sample",
    "clr": "clr: log2 of each value over its sample's geometric mean",
    "counts": "counts: log2 counts per million after TMM, and voom's weights in the tests",
}


@dataclass(frozen=True, eq=False, repr=False)
class Selection:
    """The columns that `select` kept, with their tests.

    Attributes
    ----------
    rows : TrainingTable
        Its `table` holds the rows and columns that were judged, after the transform.
    selector : Selector
    tests : ColumnTests
        Those of every column of that table.
    places : ndarray
        Where each of them stood before the rare counts were dropped.
    stability : ndarray, optional
    design : dict of str
        In words: the outcome, the covariates and the transform.
    """

    rows: TrainingTable
    selector: Selector
    tests: ColumnTests
    places: Integers
    stability: Floats | None
    design: dict[str, str]

    def __repr__(self) -> str:
        return f"<Selection: {len(self.selector.order_):,} of {len(self.places):,} columns>"

    def to_frame(self) -> pl.DataFrame:
        """A row a kept column, as the command writes them."""
        kept, names = self.selector.order_, self.rows.table.feature_names
        ranking = {
            "rank": np.arange(1, len(kept) + 1),
            "column": self.places[kept],
            "name": pl.Series([names[column] for column in kept], dtype=pl.String),
            "score": self.selector.scores_,
        }
        if self.stability is not None:
            ranking["stability"] = self.stability[kept]
        return pl.DataFrame(ranking).hstack(self.tests.to_frame(self.selector.classes_)[kept])


def select(
    data: LightCurves | Table,
    labels: Labels = None,
    recipe: Recipe | None = None,
    *,
    metadata: pl.DataFrame | None = None,
    groups: Labels = None,
    reference_class: str | None = None,
    outcome: str = "auto",
    resamples: int = 0,
) -> Selection:
    """Rank the columns of a table, or the features of light curves, and keep the best.

    Parameters
    ----------
    data : Table or LightCurves
    labels : sequence or mapping, optional
        In row order or by id. A table may bring its own.
    recipe : Recipe, optional
        The selector, the cut, the transform and the covariates. The default selector is ftest.
    metadata : polars.DataFrame, optional
        Has an `id` column, and may hold the covariates and the columns of `where`.
    groups : sequence or mapping, optional
        Each row's patient.
    reference_class : str, optional
        Effects are measured from this class, and so have a sign.
    outcome : {"auto", "classes", "numbers"}
        With "auto", ftest and lasso take numbers for a measurement unless they plainly are codes.
    resamples : int
        Select again on this many resamples, for each column's stability.

    Returns
    -------
    Selection

    Examples
    --------
    >>> X, age = np.random.default_rng(0).normal(size=(30, 50)), np.linspace(20, 80, 30)
    >>> X[:, 7] += age / 10
    >>> table = Table(X, [f"g{at}" for at in range(50)], [f"s{at}" for at in range(30)])
    >>> select(table, age, Recipe(select="ftest", fdr=0.01)).to_frame()["name"].to_list()
    ['g7']
    """
    recipe = recipe or Recipe()
    recipe = replace(
        recipe, select=recipe.select or "ftest", params={**recipe.params, "augment": 0}
    )
    examples = make_examples(data, labels, recipe, metadata, groups, None, allowed(recipe, outcome))
    if (patients := in_row_order(groups, data.ids)) is not None:
        check_groups(getattr(groups, "name", None) or "NAME", patients)
    return choose(examples, recipe, reference_class, resamples)


def allowed(recipe: Recipe, outcome: str) -> str | None:
    """The `outcome` for `table_to_learn`, given what the recipe's selector can take."""
    if outcome not in OUTCOMES:
        raise StarsieveError(f"`outcome=` must be auto, classes or numbers, not {outcome!r}.")
    if hasattr(recipe.selector(), "outcome") or outcome == "classes":
        return outcome
    if outcome == "numbers":
        raise StarsieveError(f"{recipe.select} needs classes. For numbers, use ftest or lasso.")
    return None


def choose(
    examples: Examples,
    recipe: Recipe,
    reference_class: str | None = None,
    resamples: int = 0,
    advance: Callable[[int], Any] | None = None,
    trend: bool | None = None,
) -> Selection:
    """`select`, on rows that are checked already. `trend` is for the tests of any method."""
    from starsieve.model.table_learning import TrainingTable
    from starsieve.selection import FTest, stability

    rows = TrainingTable.of(examples.table, examples.groups, recipe)
    table, selector = rows.table, recipe.selector() or FTest()
    if table.library_sizes is not None and len(lost := np.flatnonzero(table.library_sizes == 0)):
        ids = some_of(table.ids[row] for row in lost)
        log.warning(f"Left out {len(lost):,} rows with no reads in the common columns: {ids}.")
    tester = (
        selector if isinstance(selector, FTest) else FTest(k=1, trend=recipe.transform == "logcpm")
    )
    tester.set_params(trend=tester.trend if trend is None else trend)
    if are_standardised(table):
        tester.set_params(moderated=False)
        log.warning(
            "The columns are scaled to variance 1 already, so the tests are plain, not moderated, "
            "and effects are in deviations. Values that are only logged give stronger tests."
        )
    reference = _reference(table, reference_class)
    rows.fit(selector)
    tester.set_params(categorical_features=table.nominal)
    tests = tester.tests_ if tester is selector else tester.test(table.X, table.y, **rows.arguments)
    if reference is not None:
        tests = replace(tests, reference=selector.classes_.tolist().index(reference))
    shares = None
    if resamples:
        more: dict[str, Any] = {
            "seed": recipe.seed,
            "advance": advance,
            "feature_names": table.feature_names,
        }
        shares = stability(
            selector, table.X, np.asarray(table.y), resamples, **rows.arguments, **more
        )
    place = {name: at for at, name in enumerate(examples.table.feature_names)}
    places = np.array([place[name] for name in table.feature_names])
    design = _design(rows, tests, recipe.transform, reference, len(place) - len(places))
    return Selection(rows, selector, tests, places, shares, design)


def _reference(table: Table, name: str | None) -> str | None:
    if name is None:
        return None
    if (labels := np.asarray(table.y)).dtype.kind == "f":
        raise StarsieveError(
            "`reference_class=` is for classes, and the labels are a measurement. Leave it out, or "
            'add `outcome="classes"`.'
        )
    classes = np.unique(labels).tolist()
    alike = [other for other in classes if other.casefold() == str(name).casefold()]
    if name not in classes and len(alike) != 1:
        raise StarsieveError(
            f"`reference_class=`: there is no class {name}. The classes are {some_of(classes, 20)}."
        )
    return name if name in classes else alike[0]


def _design(
    rows: TrainingTable,
    tests: ColumnTests,
    transform: str | None,
    reference: str | None,
    n_rare: int,
) -> dict[str, str]:
    values, sizes = np.unique(np.asarray(rows.table.y), return_counts=True)
    if values.dtype.kind == "f":
        outcome = (
            f"a continuous measurement from {values[0]:g} to {values[-1]:g}, and an effect is the "
            'slope on it; if the numbers are codes, add `outcome="classes"`'
        )
    else:
        outcome = "the classes " + some_of(map("{} ({:,})".format, values, sizes), 12)
        outcome += "" if reference is None else f"; effects are measured from {reference}"
        if len(values) > 2 and not np.isnan(as_numbers(values)).any():
            outcome += '; if the numbers are a measurement, add `outcome="numbers"`'
    design = {"Outcome": outcome}
    if rows.covariates:
        kinds = (f"{len(own)} levels" if own else "a number" for own in rows.covariates.levels)
        design["Covariates"] = ", ".join(map("{} ({})".format, rows.covariates.names, kinds))
    if tests.paired:
        design["Patients"] = f"the tests compare within each of {tests.n_units:,} groups, as pairs"
    elif rows.groups is not None:
        design["Patients"] = f"the tests compare the means of {tests.n_units:,} groups"
    rare = f"; {n_rare:,} columns were too rare to test" if n_rare else ""
    return design | {"Transform": _TRANSFORMS[transform] + rare}
