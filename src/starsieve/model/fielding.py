"""What a star's field adds to a model's answers."""

from dataclasses import dataclass

import numpy as np

from starsieve.arrays import Floats
from starsieve.curves import OK, LightCurves
from starsieve.field import Field, Fields
from starsieve.field.fields import Corrected
from starsieve.field.finding import NONE
from starsieve.field.groups import STANDS_OUT
from starsieve.field.witnesses import BY_CHANCE
from starsieve.model.sieve import Sifting, Stage

FIELD_ODDS = 0.5  # of varying, for a star of a field against one of a list
ORDINARY_ODDS = 0.1  # for one that scatters like its field
SHARED_ODDS = 0.1  # for one whose period is hardly stronger than in ordinary stars
PLAIN = 0.5  # an excess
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
    # A faint signal shows only in the search, so just the plainest stars are doubted before it.
    early = np.where(stars.excess < PLAIN, ORDINARY_ODDS, 1.0)
    return stars.curves, early, [_FieldStage(field, stars)]


@dataclass(frozen=True, eq=False)
class _FieldStage(Stage):
    """It belongs to one batch, and so to no model's file."""

    kind = "field_stage"
    features = ()
    question = "Does it stand out from its field, in its scatter or its period?"

    fields: Fields
    stars: Corrected

    def answer(self, sifting: Sifting) -> None:
        found = sifting.predictions
        varies = (found.status == OK) & ~sifting.constant & ~sifting.given
        periods = np.where(varies, found.period, np.nan)
        is_shared, strength = self.fields.weigh_periods(self.stars, periods)
        found.caution(is_shared, SHARED_PERIOD)
        excess, groups = self.stars.excess, self.fields.groups
        redness = np.array([group.redness for group in groups])[self.stars.group]
        is_ordinary = (excess < STANDS_OUT) & ~(strength > BY_CHANCE * redness)
        usual = np.where(self.stars.group == NONE, 1, FIELD_ODDS)
        odds = np.where(is_ordinary, ORDINARY_ODDS / redness, usual) / sifting.odds
        # Narrow eclipses have little power at their period, however deep they are.
        odds[is_shared & (strength < BY_CHANCE) & (excess < 2 * STANDS_OUT)] *= SHARED_ODDS
        yes = found.variability * odds
        found.variability = yes / (yes + 1 - found.variability)
        if sifting.sets_aside:
            sifting.constant |= (ends := varies & (odds < 1) & (found.variability < 0.5))
            if sifting.period != "always":
                found.period[ends] = found.period_error[ends] = found.amplitude[ends] = np.nan

    def check(self, n_features: int, n_classes: int) -> None:
        """It is never read from a file."""
