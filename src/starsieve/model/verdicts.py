"""A model's answers for a batch, and the frame that shows them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from starsieve.arrays import Floats, Integers
from starsieve.curves import OK
from starsieve.predictors.decision import decide

NOT_VARIABLE = "not variable"
ABSTAINED = "abstained"


@dataclass(eq=False)
class Verdicts:
    """A row for each star; NaN stands for nothing."""

    ids: list[str]
    status: list[str]
    n_points: Integers | None
    probabilities: Floats
    period: Floats
    novelty: Floats
    amplitude: Floats
    false_alarm: Floats

    @classmethod
    def blank(cls, ids: list[str], status: list[str], n_classes: int) -> Self:
        probabilities = np.full((len(ids), n_classes), np.nan)
        return cls(ids, list(status), None, probabilities, *np.full((4, len(ids)), np.nan))

    def to_frame(
        self, classes: Sequence[str], costs: Floats | None, abstain: float | None
    ) -> pl.DataFrame:
        codes = decide(self.probabilities, costs)
        probability = self.probabilities[np.arange(len(codes)), codes]
        status = pl.Series("status", self.status, pl.String)
        if abstain:
            status.scatter(np.flatnonzero(probability < abstain), ABSTAINED)
        names = pl.Series("class", classes, pl.String).gather(codes)
        n_points = [None] * len(codes) if self.n_points is None else self.n_points
        by_class = zip(classes, self.probabilities.T, strict=True)

        def numbers(name: str, values: Floats) -> pl.Series:
            return pl.Series(name, values, nan_to_null=True)

        return pl.DataFrame(
            [
                pl.Series("id", self.ids, pl.String),
                names.scatter((status != OK).arg_true(), None),
                numbers("probability", probability),
                *(numbers(f"p_{name}", column) for name, column in by_class),
                pl.Series("n_points", n_points, pl.Int64),
                numbers("period", self.period),
                status,
                numbers("novelty", self.novelty),
                numbers("amplitude", self.amplitude),
                numbers("false_alarm", self.false_alarm),
            ]
        )
