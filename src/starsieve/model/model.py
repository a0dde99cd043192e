"""A trained model."""

import os
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import polars as pl

from starsieve.arrays import Floats
from starsieve.curves import OK, LightCurves
from starsieve.errors import StarsieveError
from starsieve.features.periodic import PERIODIC
from starsieve.model.cascade import judge_curves
from starsieve.model.matching import matched_columns
from starsieve.model.metadata import pass_through
from starsieve.model.table_shift import table_novelty
from starsieve.model.table_steps import table_to_classify
from starsieve.model.verdicts import Verdicts
from starsieve.predictors import Predictor
from starsieve.predictors.cautious import Abstaining
from starsieve.predictors.delegating import Delegation
from starsieve.tables import Table


def check_period(period: str) -> None:
    if period not in ("auto", "always", "never"):
        raise StarsieveError(f"period must be auto, always or never, not {period!r}.")


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A predictor, and all that is needed to take light curves or a table to it.

    kind: "curves" or "table".
    levels: the level names of each nominal feature.
    familiarity: for curves, what each stage has seen; for a table, its `TableProfile`.
    finds_noise: whether stars get the status "not variable" without being asked.
    """

    kind: str
    classes: list[str]
    feature_names: list[str]
    predictor: Predictor
    levels: dict[str, list[str]] = field(default_factory=dict)
    costs: Floats | None = None
    familiarity: list[Any] = field(default_factory=list)
    finds_noise: bool = False
    importances: dict[str, float] | None = None
    recipe: dict[str, Any] = field(default_factory=dict)
    summary: dict[str, Any] = field(default_factory=dict)
    credits: list[str] = field(default_factory=list)

    def __repr__(self) -> str:
        return f"<Model of {self.kind}: {', '.join(self.classes)}>"

    def classify(
        self,
        data: LightCurves | Table,
        period: str = "auto",
        abstain: float | None = None,
        metadata: pl.DataFrame | None = None,
        noise: bool | None = None,
        n_jobs: int | None = None,
    ) -> pl.DataFrame:
        """A row for every star: id, class, probability, p_<CLASS>..., n_points, period, status...

        period: when to search for one: "auto", "always" or "never".
        abstain: give no class where its probability is below this.
        metadata: a frame with an `id` column. Its columns pass through, and its `period` column
            replaces the search.
        noise: whether to give the status "not variable"; None leaves it to the model.
        """
        check_period(period)
        if abstain is not None and not 0 <= abstain <= 1:
            raise StarsieveError(f"--abstain takes a probability from 0 to 1, not {abstain:g}.")
        if isinstance(data, Table):
            verdicts = self._judge_table(data)
        elif not isinstance(data, LightCurves):
            raise StarsieveError(
                f"Cannot classify a {type(data).__name__}. Pass what read_curves, "
                "LightCurves.from_arrays, LightCurves.from_object or read_table returns."
            )
        elif self.kind == "curves":
            find_noise = self.finds_noise if noise is None else noise
            verdicts = judge_curves(self, data, period, find_noise, metadata, n_jobs)
        else:
            raise StarsieveError("This model was trained on a table. Give it a table, not curves.")
        if abstain is None and isinstance(self.stages[0], Abstaining):
            abstain = self.stages[0].threshold
        return pass_through(verdicts.to_frame(self.classes, self.costs, abstain), metadata)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a .sieve file."""
        from starsieve.model.file import save_model

        save_model(self, path)

    @property
    def metadata_features(self) -> list[str]:
        given = self.recipe.get("metadata_features", ())
        return [name for name in self.feature_names if name in given]

    @cached_property
    def period_free_columns(self) -> list[int]:
        return [column for column, name in enumerate(self.feature_names) if name not in PERIODIC]

    @property
    def period_free_names(self) -> list[str]:
        return [self.feature_names[column] for column in self.period_free_columns]

    @property
    def cascade(self) -> Delegation | None:
        """The two stages and their threshold, if the model can use a period."""
        uses_period = len(self.period_free_columns) < len(self.feature_names)
        is_cascade = self.kind == "curves" and uses_period
        return self.predictor if is_cascade and isinstance(self.predictor, Delegation) else None

    @property
    def stages(self) -> list[Predictor]:
        return [self.cascade.first, self.cascade.second] if self.cascade else [self.predictor]

    def _judge_table(self, table: Table) -> Verdicts:
        profile = self.familiarity[0] if self.kind == "table" and self.familiarity else None
        table = table_to_classify(table, self.recipe, profile.ranked_among if profile else ())
        verdicts = Verdicts.blank(table.ids, [OK] * len(table), len(self.classes))
        X = matched_columns(table, self.feature_names, self.levels)
        if len(table):
            verdicts.probabilities = self.predictor.predict_proba(X)
            verdicts.novelty = table_novelty(profile, X, verdicts.probabilities)
        return verdicts
