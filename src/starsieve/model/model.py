"""A trained model."""

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl

from starsieve.arrays import Floats, Mask
from starsieve.catalogues.crossmatch import RADIUS, Crossmatch
from starsieve.curves import OK, LightCurves
from starsieve.errors import StarsieveError
from starsieve.features.canonical import canonical
from starsieve.features.measurements import Measurements
from starsieve.features.registry import SEARCHED, groups_of
from starsieve.field import Field, Fields
from starsieve.field.sample import Pass, draw_sample
from starsieve.model import storage
from starsieve.model.cascade import as_predictor, as_stages
from starsieve.model.fielding import in_field
from starsieve.model.matching import matched_columns, row_statuses, with_absent_columns
from starsieve.model.metadata import known_periods, numbers, pass_through, with_positions
from starsieve.model.predictions import NOT_VARIABLE, Predictions
from starsieve.model.shares import Shares, class_weights, estimate_shares, is_auto
from starsieve.model.sieve import Inputs, Sifting, Stage
from starsieve.model.stages import ClassStage
from starsieve.model.table_preparation import TableStep, prepared
from starsieve.model.table_shift import table_novelty, warn_if_one_sided
from starsieve.model.table_steps import table_to_classify
from starsieve.period import SearchSettings
from starsieve.predictors import Predictor
from starsieve.predictors.delegating import Delegation
from starsieve.tables import Table

DOUBTFUL = 0.85  # a variability that what is left of a field's faults can reach
PLAINLY_VARY = 0.4  # with a smaller share constant by their period-free features, stars vary

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A list of stages, and all that is needed to take light curves or a table to them.

    `train` and `load_model` make one. To build one yourself, use `of_stages`, or give the
    constructor a single predictor.

    Attributes
    ----------
    kind : {"curves", "table"}
    classes : list of str
    subtypes : list of [class, subtype]
    sieve : list of Stage
        The stages, in order.
    feature_names, predictor
        The stages that give classes, seen as one predictor on these columns.
    levels : dict
        The level names of each nominal feature.
    costs : ndarray, optional
        True class by predicted class.
    familiarity : list
        For curves, each class stage's scale of novelty; for a table, its `TableProfile`.
    finds_noise : bool
        Whether stars get the status "not variable" without being asked.
    uses_field : bool
        Whether stars that were observed together judge each other without being asked.
    table_steps : list
        For a table, the normalisation of counts and the adjustment for covariates.
    search : SearchSettings
        The period search that it was trained with.
    importances, recipe, summary, credits
        For people: see docs/model-format.md.

    Examples
    --------
    >>> import starsieve
    >>> model = starsieve.load_model()
    >>> len(model.classes), len(model.subtypes)
    (16, 14)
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
    search: SearchSettings = field(default_factory=SearchSettings.released)
    subtypes: list[list[str]] = field(default_factory=list)
    # The stages, and the predictor that stands for them. Another predictor replaces them.
    _built_from: tuple[Sequence[Stage], Predictor | None] = ((), None)
    uses_field: bool = False
    table_steps: list[TableStep] = field(default_factory=list)

    def __repr__(self) -> str:
        return f"<Model of {self.kind}: {', '.join(self.classes)}>"

    @classmethod
    def of_stages(cls, kind: str, classes: list[str], sieve: Sequence[Stage], **more: Any) -> Self:
        """The model that asks these stages in turn. `more` are its other attributes."""
        classing = [stage for stage in sieve if isinstance(stage, ClassStage)]
        names, predictor = as_predictor(classing)
        if kind == "curves":
            more["familiarity"] = [stage.novelty for stage in classing if stage.novelty]
        return cls(kind, classes, names, predictor, **more, _built_from=(sieve, predictor))

    @cached_property
    def sieve(self) -> list[Stage]:
        """The stages, in order."""
        if self._built_from[1] is self.predictor:
            return list(self._built_from[0])
        cascade = self.feature_names, len(self.classes), self.predictor, self.familiarity
        return as_stages(self.kind, *cascade)

    def classify(
        self,
        data: LightCurves | Table,
        period: str = "auto",
        abstain: float | None = None,
        metadata: pl.DataFrame | None = None,
        noise: bool | None = None,
        n_jobs: int | None = None,
        *,
        classes: str | Sequence[str] | None = None,
        shares: Shares = None,
        field: Field | Fields | bool | None = None,
        crossmatch: Any = None,
        radius: float = RADIUS,
        curve_only: bool = False,
    ) -> pl.DataFrame:
        """A row for every star or row of `data`. `starsieve.classify` describes the arguments."""
        if abstain is not None and not 0 <= abstain <= 1:
            raise StarsieveError(f"`abstain=` takes a probability from 0 to 1, not {abstain:g}.")
        more: dict[str, Any] = {
            "crossmatch": crossmatch,
            "radius": radius,
            "curve_only": curve_only,
        }
        if is_auto(shares) and isinstance(data, LightCurves):  # both passes use one field
            field = self._announced_field(data, field, period, metadata) or False
        shares = self.shares_in(data, shares, period=period, metadata=metadata, field=field)
        weights = self.class_weights(classes, shares)
        found = self.sift(data, period, metadata, noise, n_jobs, weights, field, **more).predictions
        if abstain is not None:
            found.least[:] = abstain
        frame = found.to_frame()
        if not isinstance(data, Table):
            frame = with_positions(frame, data).hstack(found.findings())
        return pass_through(frame, metadata)

    def require_curves(self) -> None:
        """Refuse a model of tables."""
        if self.kind != "curves":
            raise StarsieveError("This model classifies tables. Give `model=` one of light curves.")

    def class_weights(self, classes: str | Sequence[str] | None, shares: Shares) -> Floats | None:
        """What `classes` and `shares` multiply each class's probability by."""
        return class_weights(self.classes, classes, shares, self._priors)

    def shares_in(self, data: LightCurves | Table | Pass, shares: Shares, **options: Any) -> Shares:
        """`shares` as they are or, for "auto", as a bounded sample of the input shows them.

        `data` may be a callable, as for `field_of`. `options` are those of `sift`.
        """
        if not is_auto(shares):
            return shares
        if not isinstance(data, Table):
            data = draw_sample(data)[1]
        found = self.sift(data, **options, curve_only=True).predictions
        probabilities = found.probabilities[found.status == OK] / self._priors
        estimated = dict(zip(self.classes, estimate_shares(probabilities).tolist(), strict=True))
        common = sorted(estimated.items(), key=lambda item: -item[1])[:6]
        log.info(
            "Shares estimated from %s of the input: %s.",
            f"{len(probabilities):,} {'rows' if isinstance(data, Table) else 'variables'}",
            ", ".join(f"{name} {share:.0%}" for name, share in common if share >= 0.005),
        )
        return estimated

    @property
    def _priors(self) -> Floats:
        rows = self.summary.get("rows", {}) if self.recipe.get("priors") == "empirical" else {}
        return np.array([max(rows.get(name, 1), 1) for name in self.classes], float)

    def with_stages(self, sieve: Sequence[Stage], **changes: Any) -> Self:
        """This model with other stages, and with any other `changes` of its attributes."""
        derived = "feature_names", "predictor", "familiarity", "_built_from"
        kept = {it.name: getattr(self, it.name) for it in fields(self) if it.name not in derived}
        return self.of_stages(sieve=sieve, **kept | changes)

    def sift(
        self,
        data: LightCurves | Table,
        period: str = "auto",
        metadata: pl.DataFrame | None = None,
        noise: bool | None = None,
        n_jobs: int | None = None,
        weights: Floats | None = None,
        field: Field | Fields | bool | None = None,
        *,
        crossmatch: Any = None,
        radius: float = RADIUS,
        curve_only: bool = False,
    ) -> Sifting:
        """Like `classify`, but returns the answers as arrays, with the features behind them."""
        sets_aside = self.finds_noise if noise is None else noise
        if isinstance(data, Table):
            if Crossmatch.of(crossmatch).sources:
                raise StarsieveError("`crossmatch=` is for light curves. Leave it out.")
            return self._sift_table(data, period, metadata, sets_aside=sets_aside, weights=weights)
        if not isinstance(data, LightCurves):
            raise StarsieveError(
                f"Cannot classify a {type(data).__name__}. Pass what read_curves, "
                "LightCurves.from_arrays, LightCurves.from_object or read_table returns."
            )
        if self.kind != "curves":
            raise StarsieveError("This model was trained on a table. Give it a table, not curves.")
        learned = self._announced_field(data, field, period, metadata)
        curves, odds, last_stages = in_field(data, learned)
        status = curves.status
        if all(group.points != "main" for group in groups_of(self.all_features)):
            status = np.where(curves.all_bands.usable, OK, np.array(status, object)).tolist()
        found = Predictions(curves.ids, status, self.classes, self.subtypes, self.costs)
        found.n_points = curves.n_points

        def variables(stars: LightCurves) -> Mask:
            alone = self.sift(
                stars, period, metadata, noise, n_jobs, weights, learned or False, curve_only=True
            )
            return alone.predictions.status == OK

        sources = Crossmatch.of(crossmatch, radius, metadata)
        found.add_matches(sources.prepare(lambda look: [look(data)], variables).match(data))
        periods, given = known_periods(metadata, curves.ids), self.metadata_features
        measurements = Measurements(canonical(curves), periods, self.search, n_jobs)
        inputs = Inputs(given, numbers(metadata, given, curves.ids), measurements)
        sifting = Sifting(inputs, found, period, sets_aside, weights)
        sifting.evidence = None if curve_only else found.evidence
        sifting.curves, sifting.odds = curves, odds
        sifting.run([*self.sieve, *last_stages])
        for star, phrases in data.cautions(found.period).items():
            found.cautions.setdefault(star, []).extend(phrases)
        return sifting

    def field_of(
        self,
        stars: LightCurves | Pass,
        field: Field | Fields | bool | None = None,
        period: str = "auto",
        metadata: pl.DataFrame | None = None,
    ) -> Field | Fields | None:
        """The field that `classify` would learn of these stars, to pass on with any few of them.

        `stars` is as for `Fields.learn`. A model without `uses_field` learns the simpler `Field`,
        and only if `field` is True.
        """
        if isinstance(field, Field | Fields):
            return field
        if not (self.uses_field if field is None else field):
            return None
        if not self.uses_field:
            is_held = isinstance(stars, LightCurves)
            return Field.learn(stars) if is_held else Field.from_passes(stars)  # type: ignore[arg-type]

        def constant_share(curves: LightCurves, period: str) -> float:
            sifting = self.sift(curves, period, metadata, True, field=False, curve_only=True)
            found = sifting.predictions
            return float(np.mean((found.status == NOT_VARIABLE) | (found.variability < DOUBTFUL)))

        def judge(curves: LightCurves) -> float:
            share = constant_share(curves, "never")
            is_settled = share < PLAINLY_VARY or period == "never"
            return share if is_settled else constant_share(curves, "auto")

        return Fields.learn(stars, judge, insist=bool(field))

    def _announced_field(
        self, stars: LightCurves, field: Field | Fields | bool | None, *options: Any
    ) -> Field | Fields | None:
        if (learned := self.field_of(stars, field, *options)) and learned is not field:
            learned.announce()
        return learned

    def sift_rows(
        self, table: Table, period: str = "auto", status: list[str] | None = None, **options: Any
    ) -> Sifting:
        """`sift` for rows that are transformed already, such as those of a fold."""
        table = self.panel(table) if self.kind == "table" else table
        X = matched_columns(table, self.all_features, self.levels)
        status = status or [OK] * len(table)
        found = Predictions(table.ids, status, self.classes, self.subtypes, self.costs)
        sifting = Sifting(Inputs(self.all_features, X), found, period, **options)
        sifting.run(self.sieve)
        return sifting

    def panel(self, table: Table) -> Table:
        """Transformed rows after the `table_steps`, with any absent column of the model missing."""
        return with_absent_columns(prepared(table, self.table_steps), self.all_features)

    def _sift_table(
        self, table: Table, period: str, metadata: pl.DataFrame | None, **options: Any
    ) -> Sifting:
        if self.kind != "table":
            return self.sift_rows(table, period, row_statuses(table), **options)
        profile = self.familiarity[0] if self.familiarity else None
        among = profile.ranked_among if profile else ()
        rows = table_to_classify(table, self.recipe, among, metadata)
        for step in self.table_steps:
            step.warn_of_gaps(rows)
        sifting = self.sift_rows(rows, period, row_statuses(table), **options)
        if (known := sifting.predictions.status == OK).any():
            X, found, scale = (
                sifting.inputs.X[known],
                sifting.predictions,
                self.recipe.get("transform"),
            )
            found.novelty[known] = table_novelty(profile, X, found.probabilities[known], scale)
            called = np.array(self.classes)[found.codes[known]]
            warn_if_one_sided(called, self.summary.get("rows", {}), scale)
        return sifting

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a .sieve file."""
        storage.check_model(self.contents(), self.sieve)
        storage.write(self.contents(), path)

    def contents(self) -> dict[str, Any]:
        """What a file holds. A model that format 1 could hold has only that format's keys."""
        contents = {name: getattr(self, name) for name in storage.FORMAT_1_KEYS}
        if self._built_from[1] is self.predictor:
            own = self.familiarity if self.kind == "table" else []
            contents |= {"predictor": None, "familiarity": own, "sieve": self.sieve}
            contents["subtypes"] = self.subtypes
        if self.search != SearchSettings.released():
            contents["search"] = dict(vars(self.search))
            if choice := contents["search"].pop("choice"):
                contents["period_choice"] = choice
        if self.table_steps:
            contents["table_steps"] = self.table_steps
        if self.uses_field:
            contents["uses_field"] = True
        return contents

    @classmethod
    def from_contents(cls, contents: dict[str, Any]) -> Self:
        """The reverse of `contents`, with every shape and index checked."""
        given = dict(contents)
        if "search" in given:
            given["search"] = SearchSettings(
                **given["search"], choice=given.pop("period_choice", None)
            )
        if "sieve" in given:
            del given["predictor"], given["feature_names"]
            model = cls.of_stages(**given)
        else:
            model = cls(**given)
        storage.check_model(contents, model.sieve)
        return model

    @cached_property
    def all_features(self) -> list[str]:
        """The features of every stage."""
        return list(dict.fromkeys(name for stage in self.sieve for name in stage.features))

    @property
    def metadata_features(self) -> list[str]:
        """The features that come from metadata."""
        given = self.recipe.get("metadata_features", ())
        return [name for name in self.feature_names if name in given]

    @property
    def searches_in_doubt(self) -> bool:
        """Whether it has a class stage without a period, and then one with."""
        classing = (stage for stage in self.sieve if isinstance(stage, ClassStage))
        return {stage.uses_period for stage in classing} == {False, True}

    @cached_property
    def period_free_columns(self) -> list[int]:
        """The places in `feature_names` of those that need no period."""
        return [column for column, name in enumerate(self.feature_names) if name not in SEARCHED]

    @property
    def period_free_names(self) -> list[str]:
        """The features that need no period."""
        return [self.feature_names[column] for column in self.period_free_columns]

    @property
    def cascade(self) -> Delegation | None:
        """The period-free and the full class stage as one predictor, if the model has both."""
        uses_period = len(self.period_free_columns) < len(self.feature_names)
        is_cascade = self.kind == "curves" and uses_period
        return self.predictor if is_cascade and isinstance(self.predictor, Delegation) else None

    @property
    def stages(self) -> list[Predictor]:
        """The predictors of the class stages, on `feature_names`. `sieve` has every stage."""
        return [self.cascade.first, self.cascade.second] if self.cascade else [self.predictor]
