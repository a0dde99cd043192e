"""The period search over a batch."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from starsieve.arrays import Floats
from starsieve.curves import OK, LightCurves
from starsieve.errors import StarsieveError
from starsieve.parallel import thread_map
from starsieve.period import spectrum
from starsieve.period.cycle import cycle_within, find_cycle
from starsieve.period.doubling import is_half_the_period
from starsieve.period.series import Series
from starsieve.period.shape import Shape
from starsieve.period.significance import log_false_alarm

if TYPE_CHECKING:
    import polars as pl

HIGHEST_FREQUENCY = 24.0
MOST_FREQUENCIES = 100_000_000  # 3,800 years at 24 cycles a day
LEAST_TIMES = 6

TOO_FEW_TIMES = "too few distinct times for a period"
SPAN_TOO_SHORT = "span shorter than the least period"
SPAN_TOO_LONG = "span too long for a period search: are the times in days?"
NO_FULL_CYCLE = "no full cycle within the span"


@dataclass(frozen=True)
class Limits:
    """The least and the greatest period, in days; None for an hour, and for a star's span."""

    min_period: float | None = None
    max_period: float | None = None

    def __post_init__(self) -> None:
        if not 0 < self.shortest < self.longest:
            raise StarsieveError(
                f"The least period ({self.shortest:g} d) must be above zero and below the greatest "
                f"({self.longest:g} d). Check --min-period and --max-period."
            )

    @property
    def shortest(self) -> float:
        return 1 / HIGHEST_FREQUENCY if self.min_period is None else self.min_period

    @property
    def longest(self) -> float:
        return math.inf if self.max_period is None else self.max_period

    def frequencies(self, span: float) -> tuple[float, float]:
        return 1 / (self.longest if self.longest < math.inf else span), 1 / self.shortest


@dataclass(frozen=True)
class Solution:
    """One star's period, which holds `cycles` cycles of `shape`."""

    shape: Shape
    cycles: int
    power: float
    log_false_alarm: float

    @property
    def period(self) -> float:
        return self.cycles / self.shape.frequency


@dataclass(frozen=True, eq=False)
class Periods:
    """A result for each star. Where there is no period the numbers are NaN, and `status` says why.

    `power` and `false_alarm` are those of the Lomb-Scargle peak, which for an eclipsing binary
    lies at half the period. `epoch` is the time of the first (deepest) minimum of light, and
    `amplitude` the range of the fitted curve in magnitudes.
    """

    ids: list[str]
    period: Floats
    power: Floats
    false_alarm: Floats
    epoch: Floats
    amplitude: Floats
    status: list[str]

    def to_frame(self) -> "pl.DataFrame":
        import polars as pl

        numbers = ("period", "power", "false_alarm", "epoch", "amplitude")
        return pl.DataFrame(
            [
                pl.Series("id", self.ids, pl.String),
                *(pl.Series(name, getattr(self, name), nan_to_null=True) for name in numbers),
                pl.Series("status", self.status, pl.String),
            ]
        )


def find_periods(
    curves: LightCurves,
    min_period: float | None = None,
    max_period: float | None = None,
    n_jobs: int | None = None,
) -> Periods:
    """Find each star's period, by default between an hour and the star's span."""
    limits = Limits(min_period, max_period)
    numbers, status = np.full((5, len(curves)), np.nan), list(curves.status)

    def search(star: int) -> None:
        found = solve(*curves.curve(star), limits)
        if isinstance(found, str):
            status[star] = found
        elif found.period > 0.95 * found.shape.series.span and max_period is None:
            status[star] = NO_FULL_CYCLE
        else:
            profile = found.shape.profile(found.cycles)
            epoch = found.shape.series.start + _phase_of_peak(profile) * found.period
            false_alarm = math.exp(found.log_false_alarm)
            numbers[:, star] = found.period, found.power, false_alarm, epoch, np.ptp(profile)

    thread_map(search, [star for star, state in enumerate(status) if state == OK], n_jobs)
    period, power, false_alarm, epoch, amplitude = numbers
    return Periods(list(curves.ids), period, power, false_alarm, epoch, amplitude, status)


def solve(
    time: Floats, magnitude: Floats, error: Floats, limits: Limits, known_period: float = math.nan
) -> Solution | str:
    """One star's period, sought unless it is known, or the reason why it can have none."""
    series = Series.of(time, magnitude, error)
    if np.count_nonzero(np.diff(series.time)) + 1 < LEAST_TIMES:
        return TOO_FEW_TIMES
    lowest, highest = limits.frequencies(series.span)
    if 0 < known_period < math.inf:
        shape = Shape.of(series, cycle_within(series, 1 / known_period))
        cycles = round(shape.frequency * known_period)
    elif lowest >= highest:
        return SPAN_TOO_SHORT
    elif highest / spectrum.frequency_step(series.time) > MOST_FREQUENCIES:
        return SPAN_TOO_LONG
    else:
        shape = Shape.of(series, find_cycle(series, lowest, highest))
        cycles = 2 if shape.frequency / 2 >= lowest and is_half_the_period(shape) else 1
    power = float(series.power(np.array([shape.frequency]))[0])
    return Solution(shape, cycles, power, log_false_alarm(series, power, highest))


def periodogram(
    time: Floats, magnitude: Floats, error: Floats, frequency: Floats | None = None
) -> tuple[Floats, Floats]:
    """Frequencies and the exact Lomb-Scargle power of one cleaned curve.

    The default frequencies are those of the search, thinned if a huge curve would take too long.
    """
    series = Series.of(time, magnitude, error)
    if frequency is None:
        if series.span * HIGHEST_FREQUENCY <= 1:
            return np.empty(0), np.empty(0)
        count = min(HIGHEST_FREQUENCY / spectrum.frequency_step(series.time), 1e6, 4e9 / len(time))
        frequency = np.linspace(1 / series.span, HIGHEST_FREQUENCY, int(count) + 2)
    frequency = np.ascontiguousarray(frequency, float)
    return frequency, series.power(frequency)


def _phase_of_peak(profile: Floats) -> float:
    top = int(profile.argmax())
    left, middle, right = profile.take([top - 1, top, top + 1], mode="wrap")
    bend = 2 * middle - left - right
    return float((top + ((right - left) / (2 * bend) if bend > 0 else 0)) / len(profile) % 1)
