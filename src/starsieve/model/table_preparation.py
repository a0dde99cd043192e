"""The steps that a model learns from its training rows, and repeats on new ones."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from starsieve.arrays import Floats
from starsieve.errors import StarsieveError, some_of
from starsieve.predictors.base import PlainData
from starsieve.predictors.rows import dense, is_number
from starsieve.tables import Table
from starsieve.tables.covariates import Covariates
from starsieve.tables.facts import as_words
from starsieve.tables.transforms import check_counts

log = logging.getLogger(__name__)


class TableStep(PlainData):
    """Columns are matched by name, and a new table may lack some."""

    def apply(self, table: Table) -> Table:
        raise NotImplementedError

    def warn_of_gaps(self, table: Table) -> None:
        """Say what a new table lacks for this step."""

    def require_names(self, *lists: object) -> None:
        for names in lists:
            self.require(
                isinstance(names, list) and all(isinstance(n, str) for n in names), "names"
            )


@dataclass(frozen=True, eq=False)
class Normalisation(TableStep):
    """TMM against a training sample, which has the counts `reference` in the columns `names`."""

    kind = "normalisation"

    names: list[str]
    reference: Floats
    mean_factor: float

    def apply(self, table: Table) -> Table:
        from starsieve.tables.counts import numeric_cells, per_million, tmm_factors

        count_of = dict(zip(self.names, self.reference, strict=True))
        wanted = [name in count_of for name in table.feature_names] | ~table.is_numeric
        table = table.take_columns(np.flatnonzero(wanted))
        check_counts(table := replace(table, X=dense(table.X)), "counts")
        names = np.array(table.feature_names, object)[table.is_numeric]
        counts, reference = numeric_cells(table), np.array([count_of[name] for name in names])
        if not reference.any():
            raise StarsieveError(
                f"The table lacks the columns that the model normalises by, such as "
                f"{some_of(self.names, 3)}. Columns are matched by name."
            )
        factors = tmm_factors(counts, reference) / self.mean_factor
        # Columns that are absent would have held the share that they hold in the reference.
        whole = self.reference.sum() / reference.sum()
        return per_million(table, counts.sum(axis=1) * factors * whole)

    def check(self, n_features: int, n_classes: int) -> None:
        self.require_names(self.names)
        reference = self.require_array("reference", np.float64, len(self.names))
        self.require((np.isfinite(reference) & (reference >= 0)).all(), "reference")
        self.require(is_number(self.mean_factor) and self.mean_factor > 0, "mean_factor")


@dataclass(frozen=True, eq=False)
class Adjustment(Covariates, TableStep):
    """Takes `slopes` times the centred covariates off the columns `adjusted`."""

    kind = "adjustment"

    adjusted: list[str]
    slopes: Floats

    def apply(self, table: Table) -> Table:
        place = {name: at for at, name in enumerate(self.adjusted)}
        own = [at for at, name in enumerate(table.feature_names) if name in place]
        table = table.take_columns(own)
        facts = {name: table.extras.get(name, np.full(len(table), "")) for name in self.names}
        slopes = self.slopes[:, [place[name] for name in table.feature_names]] * table.is_numeric
        return replace(table, X=dense(table.X) - self.columns(facts) @ slopes)

    def warn_of_gaps(self, table: Table) -> None:
        for name, levels in zip(self.names, self.levels, strict=True):
            cells = table.extras.get(name, np.full(len(table), ""))
            words = as_words(cells)
            known = np.isin(words, levels) if levels else (words != "") & (cells.dtype.kind == "f")
            if not known.all():
                ids = some_of(np.array(table.ids)[~known], 3)
                log.warning(
                    f"The model adjusts for {name}, which is missing or new in {(~known).sum():,} "
                    f"rows ({ids}). They stay as they are. `metadata=` may give it."
                )

    def check(self, n_features: int, n_classes: int) -> None:
        self.require_names(self.names, self.adjusted, *self.levels)
        self.require(0 < len(self.names) == len(self.levels), "levels")
        width = sum(max(len(levels), 1) for levels in self.levels)
        self.require_array("centres", np.float64, width)
        self.require_array("slopes", np.float64, width, len(self.adjusted))


def prepared(table: Table, steps: Sequence[TableStep]) -> Table:
    for step in steps:
        table = step.apply(table)
    return table
