"""What a star's field adds to a model's answers."""

from dataclasses import dataclass

import numpy as np

from starsieve.arrays import Floats
from starsieve.curves import OK, LightCurves
from starsieve.field import Field, Fields
from starsieve.field.fields import Corrected
from starsieve.field.groups import STANDS_OUT
from starsieve.model.sieve import Sifting, Stage

ORDINARY_ODDS = 0.1  # of varying, for a star that scatters like its field
SHARED_PERIOD = "period shared by other stars of the field"


def in_field(
    curves: LightCurves, field: Field | Fields | None
) -> tuple[LightCurves, Floats, list[Stage]]:
    """The corrected curves, the factor on their odds of varying, and the stages to ask last."""
    if not field:
        return curves, np.ones(len(curves)), []
    if isinstance(field, Field):
        curves = field.apply(curves)
        return curves, np.where(field.excess(curves) < STANDS_OUT, ORDINARY_ODDS, 1.0), []
    stars = field.correct(curves)
    redness = np.array([group.redness for group in field.groups])[stars.group]
    odds = np.where(stars.excess < STANDS_OUT, ORDINARY_ODDS / redness, 1.0)
    return stars.curves, odds, [_SharedPeriods(field, stars)]


@dataclass(frozen=True, eq=False)
class _SharedPeriods(Stage):
    """It belongs to one batch, and so to no model's file."""

    kind = "shared_periods"
    features = ()
    question = "Do other stars of the field have its period?"

    fields: Fields
    stars: Corrected

    def answer(self, sifting: Sifting) -> None:
        found = sifting.predictions
        varies = (found.status == OK) & ~sifting.constant & ~sifting.given
        periods = np.where(varies, found.period, np.nan)
        is_shared, is_noise = self.fields.weigh_periods(self.stars, periods)
        found.caution(is_shared, SHARED_PERIOD)
        if sifting.sets_aside:  # but narrow eclipses have little power, however deep they are
            is_noise &= self.stars.excess < 2 * STANDS_OUT
            sifting.constant |= is_noise
            found.variability[is_noise] = np.fmin(found.variability[is_noise], ORDINARY_ODDS)

    def check(self, n_features: int, n_classes: int) -> None:
        """It is never read from a file."""
