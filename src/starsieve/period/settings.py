"""What decides the answers of the period search."""

import math
from dataclasses import dataclass, field
from typing import Self

from starsieve.errors import StarsieveError
from starsieve.period.choice.measures import N_INPUTS
from starsieve.period.series.times import USUAL_HIGHEST
from starsieve.predictors.network import Perceptrons


@dataclass(frozen=True)
class SearchSettings:
    """The settings of a period search. A model stores those that it was trained with.

    Parameters
    ----------
    min_period : float, optional
        In days. By default an hour, and less where the cadence or the spectrum calls for it.
    max_period : float, optional
        In days. By default each star's span.
    all_bands : bool
        Whether to search all bands, with an offset for each camera, or the main band as it is.
    keep_trends : bool
        Whether a trend or a lone eclipse keeps its best period. If not, it gets a status.
    choice : Perceptrons, optional
        The networks that choose among a star's candidates. By default those that ship.

    Examples
    --------
    >>> SearchSettings(max_period=100)
    SearchSettings(min_period=None, max_period=100, all_bands=True, keep_trends=False)
    """

    min_period: float | None = None
    max_period: float | None = None
    all_bands: bool = True
    keep_trends: bool = False
    choice: Perceptrons | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if not 0 < self.shortest < self.longest:
            raise StarsieveError(
                f"The least period ({self.shortest:g} d) must be above zero and below the greatest "
                f"({self.longest:g} d). Check `min_period=` and `max_period=`."
            )
        if self.choice is not None:
            Perceptrons.check(self.choice, N_INPUTS, 3)

    @classmethod
    def released(cls) -> Self:
        """The settings for a model of format 1: the main band, down to an hour."""
        return cls(min_period=1 / USUAL_HIGHEST, all_bands=False, keep_trends=True)

    @property
    def shortest(self) -> float:
        """The least period in days, before the cadence is considered."""
        return 1 / USUAL_HIGHEST if self.min_period is None else self.min_period

    @property
    def longest(self) -> float:
        """The greatest period in days; infinite where it is each star's span."""
        return math.inf if self.max_period is None else self.max_period
